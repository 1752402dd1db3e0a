import { createHmac } from 'node:crypto';
import { listAt, textAt, valueAt } from '../../../src/system/json';

// What the real APIs refuse in a conversation that is sent back. Each check says what is wrong, if anything.

export const signatureOf = (text: string) =>
  createHmac('sha512', 'mock').update(text).digest('base64');

const FORGED = 'a signed block was changed';

function unpaired(calls: unknown[], results: unknown[]) {
  return calls.toSorted().join() === results.toSorted().join()
    ? undefined
    : `the calls ${calls.join()} have the results ${results.join()}`;
}

const typed = (items: unknown[], type: string) =>
  items.filter((item) => valueAt(item, 'type') === type);
const fieldOf = (items: unknown[], ...keys: string[]) =>
  items.flatMap((item) => valueAt(item, ...keys) ?? []);

export function faultInMessages(body: unknown) {
  const messages = listAt(body, 'messages');
  const blocksOf = (index: number) => listAt(messages[index], 'content');
  for (const [index, message] of messages.entries()) {
    const blocks = blocksOf(index);
    if (Array.isArray(valueAt(message, 'content')) && blocks.length === 0)
      return 'a message is empty';
    if (
      typed(blocks, 'thinking').some(
        (block) => textAt(block, 'signature') !== signatureOf(textAt(block, 'thinking') ?? ''),
      )
    )
      return FORGED;
    const nested = [...blocks, ...blocks.flatMap((block) => listAt(block, 'content'))];
    if (typed(nested, 'image').some((image) => !textAt(image, 'source', 'data')))
      return 'an image is empty';
    const fault = unpaired(
      fieldOf(typed(blocksOf(index - 1), 'tool_use'), 'id'),
      fieldOf(typed(blocks, 'tool_result'), 'tool_use_id'),
    );
    if (fault) return fault;
  }
  return undefined;
}

export function faultInChat(body: unknown) {
  const messages = listAt(body, 'messages');
  const signed = messages.filter((message) => textAt(message, 'reasoning_opaque'));
  if (
    signed.some(
      (each) =>
        textAt(each, 'reasoning_opaque') !== signatureOf(textAt(each, 'reasoning_text') ?? ''),
    )
  )
    return FORGED;
  return unpaired(
    fieldOf(fieldOf(messages, 'tool_calls'), 'id'),
    fieldOf(messages, 'tool_call_id'),
  );
}

export function faultInResponses(body: unknown) {
  const items = listAt(body, 'input');
  const summaryOf = (item: unknown) => fieldOf(listAt(item, 'summary'), 'text').join('');
  if (
    typed(items, 'reasoning').some(
      (item) => textAt(item, 'encrypted_content') !== signatureOf(summaryOf(item)),
    )
  )
    return FORGED;
  const ids = fieldOf(items, 'id').map(String);
  const orphan = ids.find(
    (id) => /^(?:fc|msg)_reasoned/.test(id) && !ids.includes(id.replace(/^[a-z]+/, 'rs')),
  );
  if (orphan) return `${orphan} was provided without its required reasoning item`;
  return unpaired(
    fieldOf(typed(items, 'function_call'), 'call_id'),
    fieldOf(typed(items, 'function_call_output'), 'call_id'),
  );
}

export function faultInContents(body: unknown) {
  const parts = fieldOf(listAt(body, 'contents'), 'parts');
  const isForged = (part: unknown) =>
    ![
      undefined,
      'skip_thought_signature_validator',
      signatureOf(JSON.stringify(valueAt(part, 'functionCall', 'args') ?? '')),
    ].includes(textAt(part, 'thoughtSignature'));
  if (parts.some(isForged)) return FORGED;
  return unpaired(
    fieldOf(parts, 'functionCall', 'name'),
    fieldOf(parts, 'functionResponse', 'name'),
  );
}

import path from 'node:path';
import type { Message } from '../../model/message';
import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import { decodedText, plainText } from '../kit/messages';

/** The response to a request. Its text is stored in pieces, which are joined as VS Code shows them. */
export function responseTo(request: JsonObject): Message[] {
  const messages: Message[] = [];
  for (const message of [request.response].flat().flatMap(shownBy)) {
    const last = messages.at(-1);
    if (message.role === 'assistant' && last?.role === 'assistant') last.text += message.text;
    else if (message.text !== '' || message.role === 'tool-call') messages.push(message);
  }
  const error = textAt(request, 'result', 'errorDetails', 'message');
  return error ? [...messages, { role: 'note', text: error }] : messages;
}

function shownBy(part: unknown): Message[] {
  switch (textAt(part, 'kind')) {
    case undefined:
      return [{ role: 'assistant', text: markdown(part) }];
    case 'markdownContent':
    case 'markdownVuln':
      return [{ role: 'assistant', text: markdown(valueAt(part, 'content')) }];
    case 'inlineReference':
      return [{ role: 'assistant', text: referenceName(part) }];
    case 'thinking':
      return [{ role: 'thinking', text: plainText(valueAt(part, 'value')) }];
    case 'toolInvocationSerialized': {
      const tool = textAt(part, 'toolId');
      return [
        { role: 'tool-call', tool, text: toolInput(part) },
        { role: 'tool-result', tool, text: toolOutput(part) },
      ];
    }
    case 'textEditGroup': {
      const edits = listAt(part, 'edits').flat();
      const lines = [textAt(part, 'uri', 'path'), ...edits.map((edit) => textAt(edit, 'text'))];
      return [{ role: 'tool-call', tool: 'edit', text: lines.filter(Boolean).join('\n') }];
    }
    case 'warning':
      return [{ role: 'note', text: markdown(valueAt(part, 'content')) }];
    case 'confirmation':
    case 'elicitationSerialized':
      return [{ role: 'note', text: markdown(valueAt(part, 'message')) }];
    default:
      return [];
  }
}

function markdown(value: unknown): string {
  return textAt(value) ?? textAt(value, 'value') ?? '';
}

/** Of a symbol, a file, or a place in a file. */
function referenceName(part: unknown): string {
  const target = valueAt(part, 'inlineReference');
  const file = textAt(target, 'path') ?? textAt(target, 'uri', 'path') ?? '';
  return textAt(part, 'name') ?? textAt(target, 'name') ?? path.posix.basename(file);
}

/** Most tools store no arguments, only the line that describes the call. */
function toolInput(part: unknown): string {
  const data = valueAt(part, 'toolSpecificData');
  const input =
    textAt(data, 'commandLine', 'userEdited') ??
    textAt(data, 'commandLine', 'original') ??
    textAt(data, 'command') ??
    textAt(data, 'prompt') ??
    textAt(data, 'input') ??
    valueAt(data, 'rawInput') ??
    textAt(part, 'resultDetails', 'input');
  return decodedText(input) || markdown(valueAt(part, 'invocationMessage'));
}

function toolOutput(part: unknown): string {
  const data = valueAt(part, 'toolSpecificData');
  // The other items are images and files in base64.
  const texts = listAt(part, 'resultDetails', 'output').filter(
    (item) => valueAt(item, 'isText') === true,
  );
  return (
    textAt(data, 'terminalCommandOutput', 'text') ??
    textAt(data, 'result') ??
    textAt(data, 'output') ??
    textAt(part, 'resultDetails', 'output') ??
    texts.map(markdown).join('\n')
  );
}

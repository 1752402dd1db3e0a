import type { Message } from '../../model/message';
import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { note } from '../kit/messages';
import { promptOf } from './chat-file';
import { contains, imageIn, lines, pathOf } from './content';

const REPEATED_PROMPT = /<(userRequest|user_query|prompt)>[^]*<\/\1>/;

/** A request's prompt, what was attached to it, and the context that Copilot sent along. */
export function askedIn(request: JsonObject): Message[] {
  const text = promptOf(request) ?? '';
  // VS Code words the request that a button or a finished command sends.
  const isTyped = !request.confirmation && request.isSystemInitiated !== true;
  const context = contextOf(request, text);
  const asked: Message[] = [
    { role: isTyped ? 'user' : 'note', text },
    ...listAt(request, 'variableData', 'variables').map((each) => attachment(each, context)),
    note(context),
  ];
  return asked.map((message) => ({ ...message, at: timeAt(request, 'timestamp') }));
}

function contextOf(request: JsonObject, prompt: string): string {
  const rendered = (key: string): string =>
    lines(...listAt(request, 'result', 'metadata', key).map((part) => textAt(part, 'text'))).trim();
  const sent = rendered('renderedUserMessage');
  const isBare = !REPEATED_PROMPT.test(sent) && sent.endsWith(prompt.trim());
  const added = isBare
    ? sent.slice(0, sent.length - prompt.trim().length)
    : sent.replace(REPEATED_PROMPT, '');
  return lines(rendered('renderedGlobalContext'), added.trim());
}

function attachment(variable: unknown, context: string): Message {
  const [kind, value] = [textAt(variable, 'kind'), valueAt(variable, 'value')];
  if (kind === 'image' || valueAt(variable, 'isImage') === true) {
    // Screenshots and attached files have no recorded type. A viewer goes by the bytes.
    const images = imageIn(value, textAt(variable, 'mimeType') ?? 'image/png');
    return { role: 'user', text: '[image]', images };
  }
  const text = textAt(variable, 'code') ?? textAt(value) ?? '';
  const isNew = !contains(context, text);
  if (kind === 'paste' && isNew) return { role: 'user', text };
  const name = pathOf(value) ?? textAt(variable, 'name') ?? '';
  return note(lines(`[Attached: ${name}]`, isNew ? text : ''));
}

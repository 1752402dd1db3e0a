import type { Message } from '../../model/message';
import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { decodedText, plainText } from '../kit/messages';
import { isImage, type Images } from './images';
import { isInjected, typedText } from './prompt';
import { outputNamesIn } from './tool-output';

/** The events that are notes, and the fields of their data that hold the words. */
const NOTES = new Map<unknown, string[]>([
  ['session.compaction_complete', ['summaryContent', 'error']],
  ['session.error', ['message']],
  ['session.handoff', ['summary', 'context']],
  ['session.schedule_created', ['prompt']],
  ['skill.invoked', ['content']],
  ['subagent.failed', ['error']],
  ['hook.end', ['output.additionalContext', 'error.message']],
]);

/** What one event says. `tool.execution_start` and the `model.*` events only repeat what these hold. */
export function saidIn(event: JsonObject, images: Images): Said[] {
  const { type, data } = event;
  switch (type) {
    case 'user.message':
      return promptIn(event, images);
    case 'assistant.reasoning':
      return said('thinking', textAt(data, 'content'));
    case 'assistant.message':
      return [
        ...said('thinking', textAt(data, 'reasoningText')),
        ...said('assistant', textAt(data, 'content')),
        ...listAt(data, 'toolRequests').map((request) => callOf(request, 'name')),
      ];
    case 'tool.user_requested': {
      const command = textAt(data, 'arguments', 'command');
      return command ? said('user', `!${command}`) : [callOf(data, 'toolName')];
    }
    case 'tool.execution_complete':
      return [resultIn(event, images)];
    case 'abort':
      return said('note', 'Interrupted.');
    case 'system.notification':
      return said(
        'note',
        textAt(data, 'content')
          ?.replace(/<\/?system_notification>/g, '')
          .trim(),
      );
    case 'session.info':
      // A rewind takes its turns out of the log, and leaves only this.
      return textAt(data, 'infoType') === 'rewind' ? said('note', textAt(data, 'message')) : [];
    case 'session.import_legacy':
      return listAt(data, 'legacySession', 'chatMessages').flatMap(importedIn);
  }
  return (NOTES.get(type) ?? []).flatMap((field) =>
    said('note', textAt(data, ...field.split('.'))),
  );
}

function promptIn({ data, agentId }: JsonObject, images: Images): Said[] {
  const [text, source = ''] = [typedText(data), textAt(data, 'source')];
  // `skill.invoked` has the same words.
  if (source.startsWith('skill-') && text.startsWith('<skill-context')) return [];
  const isTask = agentId !== undefined && source.startsWith('agent-');
  const attachments = listAt(data, 'attachments');
  return [
    {
      role: isInjected(data) && !isTask ? 'note' : 'user',
      ...withBinaries(text, attachments.filter(isImage), images),
    },
    ...attachments.flatMap((each) => (isImage(each) ? [] : said('note', attached(each)))),
  ];
}

function attached(attachment: unknown): string {
  const fields = ['path', 'filePath', 'url', 'title', 'displayName'];
  const [name = ''] = fields.flatMap((field) => textAt(attachment, field) ?? []);
  const content = plainText(valueAt(attachment, 'text') ?? valueAt(attachment, 'payload'));
  return `[${textAt(attachment, 'type') ?? 'attachment'}] ${name}\n${content}`.trimEnd();
}

function resultIn(event: JsonObject, images: Images): Said {
  const { data } = event;
  const text = textAt(data, 'result', 'content') ?? textAt(data, 'error', 'message') ?? '';
  return {
    role: 'tool-result',
    tool: valueAt(data, 'isUserRequested') === true ? 'shell' : undefined,
    callId: textAt(data, 'toolCallId'),
    mentions: outputNamesIn(event),
    ...withBinaries(text, listAt(data, 'result', 'binaryResultsForLlm'), images),
  };
}

function withBinaries(
  text: string,
  items: unknown[],
  images: Images,
): Pick<Said, 'text' | 'images'> {
  const marks = items.map((item) => (isImage(item) ? '[image]' : '[resource]'));
  return {
    text: [text, ...marks].filter(Boolean).join('\n'),
    images: items.flatMap((item) => images.of(item)),
  };
}

/** A message of the first releases, which kept them as the chat completions API has them. */
function importedIn(message: unknown): Said[] {
  const [role, text] = [textAt(message, 'role'), textAt(message, 'content')];
  if (role === 'tool')
    return [{ role: 'tool-result', text: text ?? '', callId: textAt(message, 'tool_call_id') }];
  if (role !== 'user' && role !== 'assistant') return [];
  const calls = listAt(message, 'tool_calls').map((call) => ({
    ...callOf(valueAt(call, 'function'), 'name'),
    callId: textAt(call, 'id'),
  }));
  return [...said(role, text), ...calls];
}

function said(role: Message['role'], text: string | undefined): Said[] {
  return text === undefined ? [] : [{ role, text }];
}

function callOf(call: unknown, nameKey: string): Said {
  return {
    role: 'tool-call',
    text: decodedText(valueAt(call, 'arguments')),
    tool: textAt(call, nameKey),
    callId: textAt(call, 'toolCallId'),
  };
}

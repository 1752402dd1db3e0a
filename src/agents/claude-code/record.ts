import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { inlineImage, plainText } from '../kit/messages';
import { voicesIn } from './voices';

const FILES = ['file', 'edited_text_file', 'selected_lines_in_ide'];

/** What one record of a transcript says. Most kinds are Claude Code's bookkeeping, and say nothing. */
export function saidIn(record: JsonObject): Said[] {
  switch (record.type) {
    case 'user':
    case 'assistant':
      return blocksOf(valueAt(record, 'message', 'content')).flatMap((block) =>
        saidInBlock(record, block),
      );
    case 'attachment':
      return attached(record.attachment);
    case 'system':
      return noticeIn(record);
    default:
      return [];
  }
}

export function blocksOf(content: unknown): unknown[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : listAt(content);
}

function saidInBlock(record: JsonObject, block: unknown): Said[] {
  const type = textAt(block, 'type') ?? '';
  if (type === 'thinking') return [{ role: 'thinking', text: textAt(block, 'thinking') ?? '' }];
  if (type === 'redacted_thinking') return [{ role: 'thinking', text: '[encrypted]' }];
  // The API's own tools have their own types, such as `server_tool_use` and `web_search_tool_result`.
  if (type.endsWith('tool_use')) {
    const [tool, callId] = [textAt(block, 'name'), textAt(block, 'id')];
    return [{ role: 'tool-call', tool, callId, text: plainText(valueAt(block, 'input')) }];
  }
  if (type.endsWith('tool_result')) return [resultIn(record, block)];
  const content = contentOf([block]);
  if (record.type === 'assistant') {
    const isOwnWords =
      record.isApiErrorMessage !== true && valueAt(record, 'message', 'model') !== '<synthetic>';
    return [{ role: isOwnWords ? 'assistant' : 'note', ...content }];
  }
  return spoken(
    content,
    isInjected(record) || (isResult(record) && content.text === 'Tool loaded.'),
  );
}

/** Text beside a tool's result may be the person's, but it begins no turn. */
export function isResult(record: JsonObject): boolean {
  return listAt(record, 'message', 'content').some(
    (block) => textAt(block, 'type') === 'tool_result',
  );
}

function isInjected(record: unknown): boolean {
  const isSet = (field: string): boolean => valueAt(record, field) === true;
  return (
    isSet('isMeta') ||
    isSet('isCompactSummary') ||
    valueAt(record, 'promptSource') === 'system' ||
    valueAt(record, 'commandMode') === 'task-notification'
  );
}

function spoken(content: Pick<Said, 'text' | 'images'>, injected: boolean): Said[] {
  const voices: Said[] = content.images?.length
    ? [{ role: 'user', ...content }]
    : voicesIn(content.text);
  return injected ? voices.map((each) => ({ ...each, role: 'note' })) : voices;
}

function resultIn(record: JsonObject, block: unknown): Said {
  const content = valueAt(block, 'content');
  const subagent = textAt(record, 'toolUseResult', 'agentId');
  return {
    role: 'tool-result',
    callId: textAt(block, 'tool_use_id'),
    mentions: subagent === undefined ? undefined : [subagent],
    ...contentOf(
      typeof content === 'object' && !Array.isArray(content) ? [content] : blocksOf(content),
    ),
  };
}

function contentOf(blocks: readonly unknown[]): Pick<Said, 'text' | 'images'> {
  return {
    text: blocks.map(textOf).join('\n'),
    images: blocks.flatMap((block) =>
      inlineImage(textAt(block, 'source', 'data'), textAt(block, 'source', 'media_type')),
    ),
  };
}

function textOf(block: unknown): string {
  const type = textAt(block, 'type');
  if (type === undefined || type === 'text') return textAt(block, 'text') ?? '';
  if (textAt(block, 'source', 'type') === 'text') return textAt(block, 'source', 'data') ?? '';
  const fields = ['title', 'url', 'tool_name', 'stdout', 'stderr', 'error_code'];
  return [`[${type}]`, ...fields.flatMap((field) => textAt(block, field) || [])].join(' ');
}

/** A prompt that was typed during a turn, a file that was mentioned, or what a hook printed. */
function attached(attachment: unknown): Said[] {
  const type = textAt(attachment, 'type') ?? '';
  if (type === 'queued_command') {
    const blocks = blocksOf(valueAt(attachment, 'prompt'));
    return blocks.flatMap((block) => spoken(contentOf([block]), isInjected(attachment)));
  }
  if (type.startsWith('hook_')) {
    const printed = plainText(
      valueAt(attachment, 'blockingError') ??
        (valueAt(attachment, 'content') || valueAt(attachment, 'stderr')),
    );
    return printed
      ? [{ role: 'note', text: `${textAt(attachment, 'hookName') ?? 'Hook'}: ${printed}` }]
      : [];
  }
  if (!FILES.includes(type)) return [];
  const file = valueAt(attachment, 'content', 'file');
  const content =
    textAt(file, 'content') ?? textAt(attachment, 'content') ?? textAt(attachment, 'snippet');
  const images = inlineImage(textAt(file, 'base64'), textAt(file, 'type'));
  return [{ role: 'note', text: plainText([valueAt(attachment, 'filename'), content]), images }];
}

/** A local command and its output, a recap, the mark of a compaction, or an error. */
function noticeIn(record: JsonObject): Said[] {
  const text =
    textAt(record, 'content') ??
    listAt(record, 'hookErrors')
      .map((each) => plainText(each))
      .join('\n');
  const isCommand = record.subtype === 'local_command' && text.includes('<command-name>');
  return spoken({ text }, !isCommand);
}

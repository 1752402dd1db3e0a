import path from 'node:path';
import type { Message, Source } from '../../model/message';
import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { siftRecords, type Sieve } from '../../system/sift';
import { filesBelow } from '../../system/trees';
import type { Said } from '../kit/description';
import { outputIn, plainText, trashedFiles } from '../kit/messages';
import { oncePerStore } from '../kit/stores';
import type { ClaudeSession } from './list';
import { storeOf } from './places';
import { withoutTags } from './prompt';
import { indexProjects } from './store-index';
import { OUTPUT_FOLDERS } from './tool-output';

export async function* messagesIn(
  transcript: string | undefined,
  sieve?: Sieve,
): AsyncGenerator<Said> {
  for await (const record of siftRecords(transcript, sieve)) {
    if (record.type === 'attachment') yield* attached(record);
    if (record.type !== 'user' && record.type !== 'assistant') continue;
    const content = valueAt(record, 'message', 'content');
    const blocks =
      typeof content === 'string'
        ? [{ type: 'text', text: content }]
        : listAt(record, 'message', 'content');
    for (const block of blocks) {
      const callId = textAt(block, 'tool_use_id') ?? textAt(block, 'id');
      yield { ...messageOf(record, block), callId, at: timeAt(record, 'timestamp') };
    }
  }
}

/** A prompt that was typed during a turn, or a file that was mentioned. The rest is Claude Code's own. */
function* attached({ attachment, ...record }: JsonObject): Generator<Message> {
  const at = timeAt(record, 'timestamp');
  const type = textAt(attachment, 'type');
  if (type === 'file' || type === 'edited_text_file' || type === 'selected_lines_in_ide') {
    const content =
      textAt(attachment, 'content', 'file', 'content') ??
      textAt(attachment, 'content') ??
      textAt(attachment, 'snippet');
    yield { role: 'note', text: plainText([valueAt(attachment, 'filename'), content]), at };
  }
  if (type !== 'queued_command') return;
  const text = textAt(attachment, 'prompt') ?? listAt(attachment, 'prompt').map(textOf).join('\n');
  yield { role: withoutTags(text) === undefined ? 'note' : 'user', text, at };
}

function messageOf(record: JsonObject, block: unknown): Message {
  switch (textAt(block, 'type')) {
    case 'thinking':
      return { role: 'thinking', text: textAt(block, 'thinking') ?? '' };
    case 'tool_use':
      return {
        role: 'tool-call',
        tool: textAt(block, 'name'),
        text: plainText(valueAt(block, 'input')),
      };
    case 'tool_result':
      return {
        role: 'tool-result',
        text: textAt(block, 'content') ?? listAt(block, 'content').map(textOf).join('\n'),
      };
  }
  const text = textOf(block);
  if (record.type === 'assistant') return { role: 'assistant', text };
  const isInjected = record.isMeta === true || record.isCompactSummary === true;
  return { role: isInjected || withoutTags(text) === undefined ? 'note' : 'user', text };
}

function textOf(block: unknown): string {
  const type = textAt(block, 'type');
  return textAt(block, 'text') ?? (type === 'image' || type === 'document' ? `[${type}]` : '');
}

const projectsIndexOf = oncePerStore(indexProjects);

/** Its subagents' transcripts, and the tool output that was too long for a transcript. */
export async function* sideMessages(source: Source<ClaudeSession>): AsyncGenerator<Said> {
  const { sessionId, location, live, trashed, sieve } = source;
  const paths = live
    ? ((await projectsIndexOf(live.store)).inProjects.get(sessionId) ?? [])
    : trashedFiles(trashed);
  const tasks = path.join(storeOf(location), 'tasks');
  for (const each of paths) {
    if (/^agent-.*\.jsonl$/.test(path.basename(each)))
      yield* messagesIn(source.locate(each), sieve);
    // In the temp folder `tasks` is shell output. The store's own is the to-do list.
    if (path.dirname(each) === tasks) continue;
    // A folder that holds a fork's tool output goes to the trash in pieces.
    const inside = (name: string): string | undefined => {
      if (path.basename(each) === sessionId) return source.locate(path.join(each, name));
      const isPiece = (each + path.sep).includes(path.join(sessionId, name, path.sep));
      return isPiece ? source.locate(each) : undefined;
    };
    for await (const file of filesBelow(inside('subagents')))
      if (file.endsWith('.jsonl')) yield* messagesIn(file, sieve);
    for (const name of OUTPUT_FOLDERS) yield* outputIn(inside(name), sieve);
  }
}

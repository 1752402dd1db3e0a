import type { Message, Source } from '../../model/message';
import { groupBy, uniqueBy } from '../../system/collections';
import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { recordsIn } from '../../system/lines';
import { siftRecords, type Sieve } from '../../system/sift';
import { isPacked, readUnpacked } from '../../system/zstd';
import type { Said } from '../kit/description';
import { decodedText, plainText } from '../kit/messages';
import type { CodexSession } from './list';
import { inOrder, rolloutAt, type RolloutFile } from './rollout-files';

/** What happened in a thread, told to the model in the user's role. All else there is a copy or context. */
const REPORT = /^<(?:user_shell_command|subagent_notification|turn_aborted)>/;

/** The messages of some threads of a session's family. */
export async function* threadMessages(
  source: Source<CodexSession>,
  isWanted: (threadId: string) => boolean,
): AsyncGenerator<Said> {
  const family: RolloutFile[] = source.trashed
    ? source.trashed.ownFiles.flatMap((file) => rolloutAt(file) ?? [])
    : [source.live, ...source.descendants].flatMap(({ segments }) => segments);
  for (const [threadId, segments] of groupBy(family, (segment) => segment.threadId)) {
    if (!isWanted(threadId)) continue;
    // While Codex packs or unpacks a rollout, it is there in both forms.
    for (const segment of uniqueBy(inOrder(segments), ({ rolloutId }) => rolloutId))
      yield* segmentMessages(source.locate(segment.path), segment, source.sieve);
  }
}

async function* segmentMessages(
  file: string | undefined,
  segment: RolloutFile,
  sieve?: Sieve,
): AsyncGenerator<Said> {
  // Release 0.1.0 cut long names in the trash, and with them the `.zst`.
  const isMisnamed = file !== undefined && isPacked(segment.path) && !isPacked(file);
  const records = isMisnamed ? recordsIn(readUnpacked(file, true)) : siftRecords(file, sieve);
  for await (const record of records) {
    // Our own words are not for a search to find.
    const message = messageOf(record) ?? (sieve ? undefined : originNote(record, segment));
    const callId = textAt(record, 'payload', 'call_id');
    if (message) yield { ...message, callId, at: timeAt(record, 'timestamp') };
  }
}

/** A turn is logged both as events and as the model's items. Only the events tell a prompt from context. */
function messageOf({ type, payload }: JsonObject): Message | undefined {
  if (type === 'response_item') return itemMessage(payload);
  if (type === 'compacted') return note(textAt(payload, 'message'));
  if (type !== 'event_msg') return undefined;
  if (textAt(payload, 'item', 'type') === 'UserMessage')
    return { role: 'user', text: textOf(listAt(payload, 'item', 'content')) };
  const [event, text] = [textAt(payload, 'type'), textAt(payload, 'message')];
  if (event === 'user_message') return { role: 'user', text: text ?? '' };
  return event === 'error' ? note(text) : undefined;
}

function itemMessage(item: unknown): Message | undefined {
  const tool = textAt(item, 'name');
  switch (textAt(item, 'type')) {
    case 'message': {
      const [role, text] = [textAt(item, 'role'), textOf(listAt(item, 'content'))];
      if (role === 'assistant') return { role, text };
      return role === 'user' && REPORT.test(text) ? note(text) : undefined;
    }
    case 'reasoning':
      return {
        role: 'thinking',
        text: textOf([...listAt(item, 'summary'), ...listAt(item, 'content')]),
      };
    case 'function_call':
      return { role: 'tool-call', tool, text: decodedText(valueAt(item, 'arguments')) };
    case 'custom_tool_call':
      return { role: 'tool-call', tool, text: plainText(valueAt(item, 'input')) };
    case 'local_shell_call':
      return { role: 'tool-call', tool: 'shell', text: plainText(valueAt(item, 'action')) };
    case 'web_search_call':
      return { role: 'tool-call', tool: 'web_search', text: plainText(valueAt(item, 'action')) };
    case 'function_call_output':
    case 'custom_tool_call_output': {
      const output = valueAt(item, 'output');
      const text = Array.isArray(output) ? textOf(output) : decodedText(output);
      return { role: 'tool-result', text };
    }
    default:
      return undefined;
  }
}

/** Says why a rollout starts in the middle of a conversation. */
function originNote({ type, payload }: JsonObject, segment: RolloutFile): Message | undefined {
  const base = textAt(payload, 'history_base', 'thread_id');
  if (type !== 'session_meta' || base === undefined) return undefined;
  if (segment.rolloutId !== segment.threadId)
    return note('Reverted to an earlier turn, and continued from there.');
  const source = textAt(payload, 'forked_from_id') ?? base;
  return note(`Forked from ${source}, which holds the earlier turns.`);
}

function note(text: string | undefined): Message | undefined {
  return text === undefined ? undefined : { role: 'note', text };
}

export function textOf(blocks: readonly unknown[]): string {
  const isImage = (block: unknown): boolean => /image/i.test(textAt(block, 'type') ?? '');
  return blocks
    .flatMap((block) => textAt(block, 'text') ?? (isImage(block) ? '[image]' : []))
    .join('\n');
}

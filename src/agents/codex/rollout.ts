import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { FileEnds, JsonlWindow } from '../../system/jsonl-window';
import { shorten } from '../../system/text';
import { isPacked, readUnpacked } from '../../system/zstd';
import { UUID } from '../kit/ids';
import { LONGEST_TITLE } from '../kit/scan';

/** The first line embeds the system prompt, and project instructions follow it. */
const HEAD = 64 * 1024;
const LONG_HEAD = 2 * 1024 * 1024;
const TAIL = 16 * 1024;
const LONG_TAIL = 512 * 1024;
const TURN_EVENTS = ['task_started', 'task_complete', 'turn_aborted'];
/** The records, and the events, that a thread has before anything is said. */
const SET_UP = ['session_meta', 'turn_context', 'world_state'];
const SET_UP_EVENTS = [...TURN_EVENTS, 'thread_settings_applied', 'token_count'];
const CONTEXT = /^(?:<environment_context>|<user_instructions>|# AGENTS\.md instructions)/;
const BASE = new RegExp(`"history_base":\\{"thread_id":"(${UUID})"`);

export interface RolloutFacts {
  cwd?: string;
  version?: string;
  headless?: boolean;
  /** Written in the format of the releases that took no lock. */
  legacy?: boolean;
  parentId?: string;
  forkedFrom?: string;
  /** The rollout that holds the history before this one. */
  baseRolloutId?: string;
  firstPrompt?: string;
  /** All of it was read, nothing was said, and it continues no other rollout. */
  empty?: boolean;
  lastRecordAt?: number;
}

export async function readRollout(
  file: string,
  size: number,
  packed = isPacked(file),
): Promise<RolloutFacts> {
  if (packed) {
    const head = await unpackHead(file);
    return { ...factsIn(head), lastRecordAt: head.whole ? lastTimeIn(head) : undefined };
  }
  using ends = new FileEnds(file, size);
  const head = ends.head(HEAD);
  const facts = factsIn(head);
  return {
    ...(facts.firstPrompt || head.whole ? facts : factsIn(ends.head(LONG_HEAD))),
    empty: isEmpty(head, facts) || undefined,
    lastRecordAt: lastTimeIn(ends.tail(TAIL)),
  };
}

/** Whether a turn has started and not ended. */
export function isMidTurn(file: string, size: number): boolean {
  using ends = new FileEnds(file, size);
  const tail = ends.tail(LONG_TAIL);
  const last = tail.last('"event_msg"', (record) =>
    TURN_EVENTS.find((type) => type === textAt(record, 'payload', 'type')),
  );
  // Only a turn writes so much that its start is out of sight.
  return last ? last === 'task_started' : !tail.whole;
}

async function unpackHead(file: string): Promise<JsonlWindow> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of readUnpacked(file, true)) {
    chunks.push(chunk);
    length += chunk.length;
    if (length >= LONG_HEAD) break;
    if (length >= HEAD && firstPromptIn(new JsonlWindow(Buffer.concat(chunks), false))) break;
  }
  return new JsonlWindow(Buffer.concat(chunks), length < HEAD);
}

function factsIn(head: JsonlWindow): RolloutFacts {
  // A legacy fork repeats its source's `session_meta` after its own.
  const meta = head.first('"session_meta"', (record) =>
    record.type === 'session_meta' ? record.payload : undefined,
  );
  return {
    cwd: textAt(meta, 'cwd'),
    version: textAt(meta, 'cli_version'),
    headless: valueAt(meta, 'source') === 'exec',
    legacy: (textAt(meta, 'history_mode') ?? 'legacy') === 'legacy',
    parentId:
      textAt(meta, 'parent_thread_id') ??
      textAt(meta, 'source', 'subagent', 'thread_spawn', 'parent_thread_id'),
    forkedFrom: textAt(meta, 'forked_from_id'),
    // A damaged first line can be mended only while its source is still there.
    baseRolloutId: meta
      ? textAt(meta, 'history_base', 'thread_id')
      : BASE.exec(head.bytes.toString('latin1'))?.[1],
    firstPrompt: firstPromptIn(head),
  };
}

function isEmpty(head: JsonlWindow, { cwd, baseRolloutId, firstPrompt }: RolloutFacts): boolean {
  if (!head.whole || cwd === undefined || baseRolloutId || firstPrompt) return false;
  return head.everyRecord(({ type, payload }) => {
    if (type === 'event_msg') return SET_UP_EVENTS.includes(textAt(payload, 'type') ?? '');
    if (type !== 'response_item') return SET_UP.some((each) => each === type);
    const role = textAt(payload, 'role');
    const isContext = (block: unknown): boolean => CONTEXT.test(textAt(block, 'text') ?? '');
    return role === 'developer' || (role === 'user' && listAt(payload, 'content').every(isContext));
  });
}

/** Prompts are read from events, since the first message in the user's role is injected context. */
function firstPromptIn(head: JsonlWindow): string | undefined {
  const prompt = head.first('"UserMessage"', promptOf) ?? head.first('"user_message"', promptOf);
  return prompt && shorten(prompt, LONGEST_TITLE);
}

function promptOf({ type, payload }: JsonObject): string | undefined {
  if (type !== 'event_msg') return undefined;
  if (textAt(payload, 'type') === 'user_message') return textAt(payload, 'message');
  if (textAt(payload, 'item', 'type') !== 'UserMessage') return undefined;
  return listAt(payload, 'item', 'content')
    .map((block) => textAt(block, 'text'))
    .find(Boolean);
}

function lastTimeIn(tail: JsonlWindow): number | undefined {
  return tail.last('"timestamp"', (record) => timeAt(record, 'timestamp'));
}

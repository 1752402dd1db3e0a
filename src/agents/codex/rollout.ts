import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { FileEnds, JsonlWindow } from '../../system/jsonl-window';
import { shorten } from '../../system/text';
import { isPacked, readUnpacked } from '../../system/zstd';
import { UUID } from '../kit/ids';
import { LONGEST_TITLE } from '../kit/scan';
import { opened, promptOf, requestIn, SET_UP_TEXT } from './voices';

/** The first line embeds the system prompt, and project instructions follow it. */
const HEAD = 64 * 1024;
const LONG_HEAD = 2 * 1024 * 1024;
const TAIL = 16 * 1024;
const LONG_TAIL = 512 * 1024;
const TURN_EVENTS = ['task_started', 'task_complete', 'turn_aborted'];
/** The records, and the events, that a thread has before anything is said. */
const SET_UP = ['session_meta', 'turn_context', 'world_state'];
const SET_UP_EVENTS = [...TURN_EVENTS, 'thread_settings_applied', 'token_count'];
const FOLDER = /<cwd>(.+?)<\/cwd>|^Current working directory: (.+)/m;
/** The values of `thread_source` for threads that no person began. */
const MACHINE_SOURCES = ['subagent', 'guardian_review', 'memory_consolidation', 'automation'];
const BASE = new RegExp(`"history_base":\\{"thread_id":"(${UUID})"`);

export interface RolloutFacts {
  cwd?: string;
  version?: string;
  branch?: string;
  headless?: boolean;
  /** A label, if Codex began the thread by itself. */
  madeFor?: string;
  /** Written in the format of the releases that took no lock. */
  legacy?: boolean;
  parentId?: string;
  forkedFrom?: string;
  /** The rollout that holds the history before this one. */
  baseRolloutId?: string;
  /** The ordinal at which that history ends. */
  baseEnd?: number;
  /** The ordinal of a subagent's first record that is no copy of its parent's. */
  ownFrom?: number;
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
  const header = meta ? undefined : head.first('"timestamp"', headerOf);
  return {
    cwd: header ? head.first('<environment_context>', folderOf) : textAt(meta, 'cwd'),
    branch: textAt(meta ?? header, 'git', 'branch'),
    madeFor: purposeOf(meta),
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
    baseEnd: ordinalAt(meta, 'history_base', 'end_ordinal_exclusive'),
    ownFrom: ordinalAt(meta, 'subagent_history_start_ordinal'),
    firstPrompt: firstPromptIn(head, header !== undefined),
  };
}

/** The first line of a rollout from before September 2025. It names no folder. */
function headerOf(record: JsonObject): JsonObject | undefined {
  return record.type === undefined && textAt(record, 'id') ? record : undefined;
}

function folderOf(record: JsonObject): string | undefined {
  const text = listAt(opened(record).payload, 'content')
    .map((block) => textAt(block, 'text'))
    .find((each) => each?.startsWith('<environment_context>'));
  const [, tagged, named] = FOLDER.exec(text ?? '') ?? [];
  return tagged ?? named;
}

function purposeOf(meta: unknown): string | undefined {
  const subagent = valueAt(meta, 'source', 'subagent');
  const purpose =
    textAt(subagent) ??
    textAt(subagent, 'other') ??
    textAt(meta, 'source', 'internal') ??
    MACHINE_SOURCES.find((each) => each === textAt(meta, 'thread_source'));
  if (purpose && /^[\w-]{1,40}$/.test(purpose)) return purpose.replaceAll('_', ' ');
  return subagent ? 'subagent' : undefined;
}

function ordinalAt(meta: unknown, ...keys: string[]): number | undefined {
  const ordinal = valueAt(meta, ...keys);
  return typeof ordinal === 'number' ? ordinal : undefined;
}

function isEmpty(head: JsonlWindow, { cwd, baseRolloutId, firstPrompt }: RolloutFacts): boolean {
  if (!head.whole || cwd === undefined || baseRolloutId || firstPrompt) return false;
  return head.everyRecord(({ type, payload }) => {
    if (type === 'event_msg') return SET_UP_EVENTS.includes(textAt(payload, 'type') ?? '');
    if (type !== 'response_item') return SET_UP.some((each) => each === type);
    const role = textAt(payload, 'role');
    const isContext = (block: unknown): boolean => SET_UP_TEXT.test(textAt(block, 'text') ?? '');
    return role === 'developer' || (role === 'user' && listAt(payload, 'content').every(isContext));
  });
}

/** Events tell a prompt from injected context best. `isOld` says that its first turns have none. */
function firstPromptIn(head: JsonlWindow, isOld = false): string | undefined {
  const typedIn = (record: JsonObject): string | undefined =>
    requestIn(promptOf(record)?.words ?? '').typed || undefined;
  for (const needle of isOld ? ['"user"'] : ['"UserMessage"', '"user_message"', '"user"']) {
    const prompt = head.first(needle, typedIn);
    if (prompt) return shorten(prompt, LONGEST_TITLE);
  }
  return undefined;
}

function lastTimeIn(tail: JsonlWindow): number | undefined {
  return tail.last('"timestamp"', (record) =>
    headerOf(record) ? undefined : timeAt(record, 'timestamp'),
  );
}

import type { Message, Source } from '../../model/message';
import { listAt, textAt, timeAt, valueAt } from '../../system/json';
import type { Sieve } from '../../system/sift';
import type { SessionIn, Store } from '../kit/description';
import { decodedText } from '../kit/messages';
import { oncePerStore } from '../kit/stores';
import { draftsBySession } from './footprint';
import { headOf, salvage } from './head';
import { DRAFT, stemOf, TASK_ID } from './places';
import { tasksBySession } from './tasks';

/** A session is one JSON document, so it is parsed whole, up to this size. */
const LARGEST_RECORD = 64 * 1024 * 1024;

const tasksIn = oncePerStore(({ folder }: Store) => tasksBySession(folder));

export async function* messages(source: Source<SessionIn>): AsyncGenerator<Message> {
  const file = source.locate(source.location);
  // Leftovers in the trash have no session file.
  yield* file === undefined ? remains(source) : turnsOf(readRecord(file, source.sieve));
}

/** What is left of a conversation without its file: its drafts, and its tasks. */
export async function* remains(source: Source<SessionIn>): AsyncGenerator<Message> {
  const { sessionId, live, trashed } = source;
  const drafts = live
    ? ((await draftsBySession(live.store.folder)).get(sessionId) ?? [])
    : trashed.ownFiles.filter((path) => DRAFT.test(path) && stemOf(path) === sessionId);
  for (const file of drafts.flatMap((path) => source.locate(path) ?? []))
    yield* turnsOf(readRecord(file, source.sieve));
  yield* taskMessages(source);
}

function* turnsOf(session: unknown): Generator<Message> {
  const instructions = textAt(session, 'system_prompt');
  if (instructions) yield { role: 'note', text: instructions };
  for (const turn of listAt(session, 'turns')) {
    const [role, at] = [textAt(turn, 'role'), timeAt(turn, 'at')];
    yield* toolCallsOf(turn, at);
    const text = textAt(turn, 'content') ?? '';
    yield { role: role === 'user' || role === 'assistant' ? role : 'note', text, at };
    const files = listAt(turn, 'files').filter((each) => typeof each === 'string');
    yield { role: 'note', text: files.join('\n'), at };
  }
}

/** Only a task keeps the model's reasoning, and a prompt that got no answer. */
export async function* sideMessages(source: Source<SessionIn>): AsyncGenerator<Message> {
  if (source.locate(source.location) !== undefined) yield* taskMessages(source);
}

async function* taskMessages(source: Source<SessionIn>): AsyncGenerator<Message> {
  const { sessionId, live, trashed } = source;
  const paths = live
    ? ((await tasksIn(live.store)).get(sessionId) ?? []).flatMap(({ files }) => files)
    : trashed.ownFiles;
  // A task's id starts with its time.
  const own = paths.filter((path) => TASK_ID.test(stemOf(path)));
  const isOnlyCopy = (path: string): boolean =>
    DRAFT.test(path) && !own.includes(path.replace(DRAFT, '.json'));
  const records = own.filter((path) => path.endsWith('.json') || isOnlyCopy(path));
  for (const file of records.sort().flatMap((path) => source.locate(path) ?? [])) {
    const task = readRecord(file, source.sieve);
    const at = timeAt(task, 'finished_at');
    yield { role: 'user', text: textAt(task, 'prompt') ?? '', at: timeAt(task, 'started_at') };
    yield { role: 'thinking', text: textAt(task, 'reasoning') ?? '', at };
    yield* toolCallsOf(task, at);
    const answer = textAt(task, 'answer') ?? textAt(task, 'progress', 'partial');
    yield { role: 'assistant', text: answer ?? '', at };
    yield { role: 'note', text: textAt(task, 'error') ?? '', at };
  }
}

function* toolCallsOf(record: unknown, at: number | undefined): Generator<Message> {
  for (const call of listAt(record, 'tool_calls')) {
    const tool = textAt(call, 'tool');
    yield { role: 'tool-call', text: decodedText(valueAt(call, 'arguments')), tool, at };
    const result = valueAt(call, 'output') ?? valueAt(call, 'failed');
    yield { role: 'tool-result', text: decodedText(result), tool, at };
  }
}

function readRecord(file: string, sieve?: Sieve): unknown {
  const bytes = headOf(file, LARGEST_RECORD);
  return sieve?.(bytes) === false ? undefined : salvage(bytes);
}

import { isObject, listAt, parseJson, textAt, timeAt, valueAt } from '../../system/json';
import type { Sieve } from '../../system/sift';

/** One part of a message: a text, a tool call and so on. */
export interface MessagePart {
  /** As stored, except that a compaction's reply has the role `summary`. */
  role: string | undefined;
  at?: number;
  /** `undefined` if it is damaged, or a sieve rejected it. */
  part: unknown;
  /** Absent while it waits in a queue. */
  messageId?: unknown;
  partId?: unknown;
  undone?: boolean;
}

/** What a message's own record says. Its parts are stored apart from it. */
export interface Heading extends Pick<MessagePart, 'role' | 'at'> {
  endedAt: number;
  /** What follows its parts: the error that ended it, or the mark of its damage. */
  closing: MessagePart[];
}

/** A cell's JSON, unless it is damaged or the sieve rejects it. */
export function dataOf(cell: unknown, sieve?: Sieve): unknown {
  if (typeof cell === 'string')
    return sieve?.(Buffer.from(cell)) === false ? undefined : parseJson(cell);
  if (!(cell instanceof Uint8Array)) return undefined;
  const bytes = Buffer.from(cell.buffer, cell.byteOffset, cell.length);
  return sieve?.(bytes) === false ? undefined : parseJson(bytes.toString('utf8'));
}

export function headingOf(message: unknown): Heading {
  const role = valueAt(message, 'summary') === true ? 'summary' : textAt(message, 'role');
  const at = timeAt(message, 'time', 'created') ?? timeAt(message, 'metadata', 'time', 'created');
  const text =
    errorIn(message) ?? (textAt(message, 'outcome') === 'interrupted' ? '[interrupted]' : '');
  const last = message === undefined ? [undefined] : text ? [{ type: 'error', text }] : [];
  return {
    role,
    at,
    endedAt: timeAt(message, 'time', 'completed') ?? at ?? 0,
    closing: last.map((part) => ({ role, at, part })),
  };
}

export function errorIn(record: unknown): string | undefined {
  const error = valueAt(record, 'error');
  return (
    textAt(record, 'error') ??
    textAt(error, 'data', 'message') ??
    textAt(error, 'message') ??
    textAt(error, 'name')
  );
}

/**
 * A row of `session_message`, which holds a whole message, in the shapes of the `part` table. One from
 * before `after`, when the session's rows in `message` end, repeats those. A reply that was not
 * finished has its content in `session_part`, and that is `streamed`.
 */
export function partsOfWholeMessage(
  type: unknown,
  data: unknown,
  { id, after = -1, streamed }: { id?: unknown; after?: number; streamed?: unknown[] } = {},
): MessagePart[] {
  const { at, closing } = headingOf(data);
  if (data !== undefined && (at ?? 0) <= after) return [];
  const parts = (streamed ?? listAt(data, 'content')).slice();
  const text = textAt(data, 'text') ?? textAt(data, 'summary');
  if (text) parts.push({ type: 'text', text });
  for (const file of listAt(data, 'files').filter(isObject)) parts.push({ ...file, type: 'file' });
  for (const skill of listAt(data, 'skills'))
    parts.push({ type: 'text', text: textAt(skill, 'text'), synthetic: true });
  if (type === 'shell' && data !== undefined) parts.push(shellCallOf(data));
  return [...parts.map((part) => ({ role: String(type), at, part })), ...closing].map((each) => ({
    ...each,
    messageId: id,
  }));
}

function shellCallOf(message: unknown): unknown {
  const output = textAt(message, 'output') ?? textAt(message, 'output', 'output');
  // Every command has a file, which says more only if the row's output is not whole.
  const isWhole = valueAt(message, 'output', 'truncated') === false;
  const metadata = { shellID: isWhole ? undefined : textAt(message, 'shellID') };
  const exit = valueAt(message, 'exit');
  const status = textAt(message, 'status');
  const ending =
    typeof exit === 'number' ? exit !== 0 && `exit ${exit}` : status !== 'exited' && status;
  const error = ending ? `[${ending}]` : undefined;
  const state = { input: textAt(message, 'command'), output, error, metadata };
  return { type: 'tool', tool: 'shell', state, time: valueAt(message, 'time') };
}

/** A row of `session_inbox`: a message that waits for the next turn. */
export function partsOfQueued(row: Record<string, unknown>, sieve?: Sieve): MessagePart[] {
  const at = timeAt(row, 'time_created');
  return partsOfWholeMessage(row.type, dataOf(row.payload, sieve)).map((each) => ({ ...each, at }));
}

/** A row of `session_input`, the queue of 1.x. One that was promoted is a message by now. */
export function partsOfInput(row: Record<string, unknown>, sieve?: Sieve): MessagePart[] {
  const queued = { ...row, type: 'user', payload: row.prompt };
  return row.promoted_seq === null ? partsOfQueued(queued, sieve) : [];
}

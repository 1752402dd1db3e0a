import { listAt, parseJson, textAt, timeAt, valueAt } from '../../system/json';
import type { Sieve } from '../../system/sift';

/** One part of a message: a text, a tool call and so on. */
export interface MessagePart {
  /** As stored, except that a compaction's reply has the role `summary`. */
  role: string | undefined;
  at?: number;
  part: unknown;
}

/** What a message's own record says. Its parts are stored apart from it. */
export interface Heading extends Omit<MessagePart, 'part'> {
  endedAt: number;
  /** What follows its parts: the error that ended it, if one did. */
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
  const text = textAt(message, 'error', 'data', 'message') ?? textAt(message, 'error', 'message');
  return {
    role,
    at,
    endedAt: timeAt(message, 'time', 'completed') ?? at ?? 0,
    closing: text ? [{ role, at, part: { type: 'error', text } }] : [],
  };
}

/**
 * A row of `session_message`, which holds a whole message, in the shapes of the `part` table. One from
 * before `after`, when the session's rows in `message` end, repeats those. A reply that was not
 * finished has its content in `session_part`, and that is `streamed`.
 */
export function partsOfWholeMessage(
  type: unknown,
  data: unknown,
  { after = -1, streamed }: { after?: number; streamed?: unknown[] } = {},
): MessagePart[] {
  const { at, closing } = headingOf(data);
  if (data === undefined ? !streamed : (at ?? 0) <= after) return [];
  const parts = (streamed ?? listAt(data, 'content')).slice();
  const text = textAt(data, 'text') ?? textAt(data, 'summary');
  if (text) parts.push({ type: 'text', text });
  for (const file of listAt(data, 'files'))
    parts.push({ type: 'file', filename: textAt(file, 'name') });
  if (type === 'shell') {
    const output = textAt(data, 'output') ?? textAt(data, 'output', 'output');
    const state = { input: textAt(data, 'command'), output };
    parts.push({ type: 'tool', tool: 'shell', state, time: valueAt(data, 'time') });
  }
  return [...parts.map((part) => ({ role: String(type), at, part })), ...closing];
}

/** A row of `session_inbox`: a message that waits for the next turn. */
export function partsOfQueued(row: Record<string, unknown>, sieve?: Sieve): MessagePart[] {
  const at = timeAt(row, 'time_created');
  return partsOfWholeMessage(row.type, dataOf(row.payload, sieve)).map((each) => ({ ...each, at }));
}

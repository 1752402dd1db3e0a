import { groupBy } from '../../system/collections';
import { listAt, parseJson, textAt, type JsonObject } from '../../system/json';
import { readChunks, recordOf, splitLines } from '../../system/lines';
import type { Row } from '../../system/sqlite/database';
import type { Purge } from '../kit/description';
import { assertVisible } from '../kit/side-places';
import { claimPrompts } from '../kit/trace-rules';
import { partsInFiles, partsInTrash, promptIn } from './conversation';
import { dataOf, partsOfQueued, partsOfWholeMessage, type MessagePart } from './message-rows';
import { databasesOf } from './places';
import type { PurgedFamily } from './purged';
import { openSeen } from './schema';
import type { OpenCodeSession } from './session';

interface Entry {
  /** The name under which its line has `input`: OpenCode 2 calls it `text`. */
  field: string;
  input: string;
  /** As `promptIn` would give it: with each paste in the place of its placeholder. */
  sent: string;
  isShell: boolean;
}

/** The prompt history names no sessions, so an entry goes only if no surviving session typed it. */
export async function historyLines(
  history: string,
  sessions: readonly PurgedFamily[],
  purge: Purge<OpenCodeSession>,
): Promise<void> {
  const { entries, damaged } = await readEntries(history);
  const typedBy = ({ prompts }: PurgedFamily): Entry[] =>
    entries.filter(({ sent }) => prompts.has(sent));
  const candidates = new Set(sessions.flatMap(typedBy));
  const wanted = new Set([...candidates].map(({ sent }) => sent));
  const surviving = new Set<string>();
  if (wanted.size > 0) {
    for await (const part of survivingParts(purge)) {
      const prompt = promptIn(part);
      if (prompt && wanted.has(prompt)) surviving.add(prompt);
    }
  }
  // Lines are picked by their input, which is the same for different pastes of one length.
  const spared = [...groupBy(entries, ({ input }) => input)]
    .filter(([, same]) => same.some((each) => !candidates.has(each) || surviving.has(each.sent)))
    .map(([input]) => input);

  for (const session of sessions) {
    for (const [field, typed] of groupBy(typedBy(session), (entry) => entry.field)) {
      const inputs = typed.map(({ input }) => input);
      const own = claimPrompts(session, history, inputs, new Set(spared));
      if (own.length > 0)
        session.remove({ kind: 'lines', path: history, where: { [`#${field}`]: own } });
    }
    if (damaged && [...session.prompts].some((prompt) => damaged.includes(beginningOf(prompt))))
      session.leave(history, 'A damaged line in it may hold one of its prompts.');
    if (entries.some((entry) => !candidates.has(entry) && mayBelongTo(session, entry)))
      session.leave(history, 'A command that was typed there may be one of its own.');
  }
}

/** As a line that was cut short would have it. */
function beginningOf(prompt: string): string {
  return JSON.stringify(prompt).slice(1, -1).slice(0, 20);
}

async function readEntries(history: string): Promise<{ entries: Entry[]; damaged: string }> {
  await assertVisible(history);
  const entries: Entry[] = [];
  let damaged = '';
  for await (const lines of splitLines(readChunks(history))) {
    for (const line of lines) {
      const record = recordOf(line);
      if (record) entries.push(...entriesIn(record));
      else if (!line.oversized) damaged += line.bytes.toString('utf8').trim();
    }
  }
  return { entries, damaged };
}

function entriesIn(record: JsonObject): Entry[] {
  const field = 'input' in record ? 'input' : 'text';
  const input = textAt(record, field);
  if (!input) return [];
  let sent = input;
  for (const part of [...listAt(record, 'parts'), ...listAt(record, 'pasted')]) {
    const placeholder = textAt(part, 'source', 'text', 'value') ?? textAt(part, 'source', 'text');
    const paste = textAt(part, 'text');
    if (placeholder && paste) sent = sent.replace(placeholder, () => paste);
  }
  const isShell = record.mode === 'shell';
  return [{ field, input, sent: `${isShell ? '!' : ''}${sent.trim()}`, isShell }];
}

/** In 1.x a shell command is stored as a tool call, and a slash command's arguments inside its template. */
function mayBelongTo({ prompts, calls }: PurgedFamily, { sent, isShell }: Entry): boolean {
  const text = isShell ? sent.slice(1) : /^\/\S+\s+([^]+)/.exec(sent)?.[1];
  if (!text) return false;
  const inputs = calls.map(({ input }) => input);
  return [...(isShell ? [] : prompts), ...inputs].some((each) => each.includes(text));
}

async function* survivingParts(survivors: Purge<OpenCodeSession>): AsyncGenerator<MessagePart> {
  const own = survivors.areInStore ? survivors.purged.flatMap(({ ids }) => ids) : [];
  for (const store of survivors.stores)
    for (const file of await databasesOf(store)) yield* promptsInDatabase(file, new Set(own));
  for (const { mainRows, location } of survivors.live)
    if (mainRows.length === 0) yield* partsInFiles(location);
  for (const session of await survivors.trashed()) yield* partsInTrash(session);
}

function* promptsInDatabase(file: string, except: ReadonlySet<unknown>): Generator<MessagePart> {
  using database = openSeen(file);
  function* rowsOf(sql: string): Generator<Row> {
    for (const row of database.rows(sql)) if (!except.has(row.session_id)) yield row;
  }
  if (database.has('message', 'id', 'data') && database.has('part', 'message_id', 'data')) {
    // Messages first, so that the far larger parts of the replies are never read.
    const sql = `SELECT * FROM part WHERE message_id IN (SELECT id FROM message WHERE instr(data, '"role":"user"'))`;
    for (const { data } of rowsOf(sql)) yield { role: 'user', part: parseJson(String(data)) };
  }
  if (database.has('session_message', 'type', 'data')) {
    const sql = "SELECT * FROM session_message WHERE type IN ('user', 'shell')";
    for (const { type, data } of rowsOf(sql)) yield* partsOfWholeMessage(type, dataOf(data));
  }
  if (database.has('session_inbox'))
    for (const row of rowsOf('SELECT * FROM session_inbox')) yield* partsOfQueued(row);
}

import { groupBy } from '../../system/collections';
import { listAt, parseJson, textAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import { Database } from '../../system/sqlite/database';
import type { Purge } from '../kit/description';
import { claimPrompts } from '../kit/trace-rules';
import { partsInFiles, partsInTrash, promptIn } from './conversation';
import type { MessagePart } from './message-rows';
import { databasesOf } from './places';
import type { PurgedFamily } from './purged';
import type { OpenCodeSession } from './session';

interface Entry {
  input: string;
  /** As a session would have it: with each paste in the place of its placeholder. */
  sent: string;
  isShell: boolean;
}

/** The prompt history names no sessions, so an entry goes only if no surviving session typed it. */
export async function historyLines(
  history: string,
  sessions: readonly PurgedFamily[],
  purge: Purge<OpenCodeSession>,
): Promise<void> {
  const entries = await readEntries(history);
  const typedBy = ({ prompts }: PurgedFamily): Entry[] =>
    entries.filter(({ sent, isShell }) => !isShell && prompts.has(sent));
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
    const typed = typedBy(session).map(({ input }) => input);
    const own = claimPrompts(session, history, typed, new Set(spared));
    if (own.length > 0) session.remove({ kind: 'lines', path: history, where: { '#input': own } });
    if (entries.some((entry) => !candidates.has(entry) && mayBelongTo(session, entry)))
      session.leave(history, 'A command that was typed there may be one of its own.');
  }
}

async function readEntries(history: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const record of readRecords(history)) {
    const input = textAt(record, 'input');
    if (!input) continue;
    let sent = input;
    for (const part of listAt(record, 'parts')) {
      const [placeholder, paste] = [textAt(part, 'source', 'text', 'value'), textAt(part, 'text')];
      if (placeholder && paste) sent = sent.replace(placeholder, () => paste);
    }
    entries.push({ input, sent: sent.trim(), isShell: record.mode === 'shell' });
  }
  return entries;
}

/** A shell command is stored as a tool call, and a slash command's arguments inside its template. */
function mayBelongTo({ prompts, calls }: PurgedFamily, { sent, isShell }: Entry): boolean {
  const text = isShell ? sent : /^\/\S+\s+([^]+)/.exec(sent)?.[1];
  if (!text) return false;
  const inputs = calls.map(({ input }) => input);
  return [...(isShell ? [] : prompts), ...inputs].some((each) => each.includes(text));
}

async function* survivingParts(survivors: Purge<OpenCodeSession>): AsyncGenerator<MessagePart> {
  for (const store of survivors.stores)
    for (const file of await databasesOf(store)) yield* promptsInDatabase(file);
  for (const { databases, location } of survivors.live)
    if (databases.length === 0) yield* partsInFiles(location);
  for (const session of await survivors.trashed()) yield* partsInTrash(session);
}

function* promptsInDatabase(file: string): Generator<MessagePart> {
  using database = Database.open(file);
  if (database?.has('message', 'id', 'data') && database.has('part', 'message_id', 'data')) {
    // Messages first, so that the far larger parts of the replies are never read.
    const sql = `SELECT data FROM part WHERE message_id IN (SELECT id FROM message WHERE instr(data, '"role":"user"'))`;
    for (const { data } of database.rows(sql))
      yield { role: 'user', part: parseJson(String(data)) };
  }
  if (database?.has('session_message', 'type', 'data')) {
    for (const { data } of database.rows("SELECT data FROM session_message WHERE type = 'user'"))
      yield { role: 'user', part: { type: 'text', text: textAt(parseJson(String(data)), 'text') } };
  }
}

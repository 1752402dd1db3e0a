import type { Message, Source } from '../../model/message';
import type { TrashedSession } from '../../model/session';
import { listAt, parseObject, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { readRecords } from '../../system/lines';
import { Database, IN_LIST } from '../../system/sqlite/database';
import { findDatabases, rolloutIdsOf } from './databases';
import type { CodexSession } from './list';
import { pasteNamesIn } from './pastes';
import { historyOf, storeOfRollout } from './places';
import { contentOf, voicesIn } from './voices';

// What is kept of a conversation outside its rollout.

/** One thread's records, whether they are in the store or in the trash. */
interface Records {
  /** Of each database in turn. */
  rows(table: 'thread_items' | 'threads'): AsyncIterable<JsonObject[]>;
  typed(): AsyncIterable<JsonObject>;
}

export function prompts({ live, trashed }: Source<CodexSession>): AsyncIterable<Message> {
  return trashed ? turnsIn(savedRecords(trashed), trashed.sessionId) : keptTurns(live);
}

function keptTurns(session: CodexSession): AsyncIterable<Message> {
  return turnsIn(storedRecords(session), session.sessionId);
}

export async function keptPasteNames(session: CodexSession): Promise<string[]> {
  const names: string[] = [];
  for await (const { role, text } of keptTurns(session))
    if (role === 'user' || role === 'note') names.push(...pasteNamesIn(text));
  return names;
}

/** The fullest copy: its items, else the prompts typed in the terminal, after its row's first one. */
async function* turnsIn(records: Records, threadId: string): AsyncGenerator<Message> {
  for await (const rows of records.rows('thread_items')) {
    const turns = rows.toSorted(byOrdinal).flatMap(itemMessages);
    if (turns.length > 0) return yield* turns;
  }
  const typed: Message[] = [];
  for await (const record of records.typed()) {
    if (textAt(record, 'session_id') !== threadId) continue;
    typed.push({ role: 'user', text: textAt(record, 'text') ?? '', at: typedAt(record) });
  }
  for await (const rows of records.rows('threads')) {
    const row = rows.find(({ id }) => id === threadId);
    const text = textAt(row, 'first_user_message') ?? textAt(row, 'title');
    if (text === undefined) continue;
    if (!typed.some((each) => each.text.trim() === text.trim())) yield* voicesIn(text);
    break;
  }
  yield* typed;
}

export function typedAt(record: unknown): number | undefined {
  return timeAt(Number(valueAt(record, 'ts')) * 1000);
}

function byOrdinal(one: JsonObject, other: JsonObject): number {
  return Number(one.rollout_ordinal ?? 0) - Number(other.rollout_ordinal ?? 0);
}

function itemMessages(row: JsonObject): Message[] {
  const item = parseObject(textAt(row, 'item_json') ?? '');
  const at = timeAt(row, 'created_at_ms');
  switch (item?.type) {
    case 'userMessage':
      return voicesIn(contentOf(listAt(item, 'content')).text).map((each) => ({ ...each, at }));
    case 'agentMessage':
      return [{ role: 'assistant', text: textAt(item, 'text') ?? '', at }];
    case 'commandExecution':
      return [
        { role: 'tool-call', tool: 'shell', text: textAt(item, 'command') ?? '', at },
        { role: 'tool-result', tool: 'shell', text: textAt(item, 'aggregatedOutput') ?? '', at },
      ];
    default:
      return [];
  }
}

function storedRecords({ store, sessionId, segments }: CodexSession): Records {
  return {
    async *rows(table) {
      const [kind, column] =
        table === 'threads' ? ['state', 'id'] : ['thread_history', 'thread_id'];
      for (const file of await findDatabases(store)) {
        using database = file.kind === kind ? Database.open(file.path) : undefined;
        if (database?.has(table, column))
          yield database.all(
            `SELECT * FROM ${table} WHERE ${column} ${IN_LIST}`,
            rolloutIdsOf(segments),
          );
      }
    },
    typed: () => readRecords(historyOf(store.folder), sessionId),
  };
}

function savedRecords(session: TrashedSession): Records {
  return {
    async *rows(table) {
      for (const database of session.databases) {
        const rows: JsonObject[] = [];
        for await (const row of session.savedRows(database, table))
          if (!session.subagents.includes(textAt(row, 'thread_id') ?? '')) rows.push(row);
        yield rows;
      }
    },
    typed: () => session.savedRecords(historyOf(storeOfRollout(session.location))),
  };
}

import type { Message, Source } from '../../model/message';
import type { TrashedSession } from '../../model/session';
import { groupBy, once } from '../../system/collections';
import { textAt, timeAt } from '../../system/json';
import type { Sieve } from '../../system/sift';
import { outputIn } from '../kit/messages';
import { oncePerStore } from '../kit/stores';
import { infoFilesOf, partsInFiles } from './conversation';
import { databaseReader } from './database-parts';
import { idOf } from './json-layouts';
import type { MessagePart } from './message-rows';
import { messagesOfPart } from './messages';
import type { OpenCodeStore } from './places';
import { savedParts } from './saved-parts';
import type { OpenCodeSession } from './session';
import { MAIN_TABLES } from './tables';
import { mayNameOutput, namesSavedBy, outputsByName } from './tool-output';

// Of a session that stands in several places, only the newest copy is read.

const readerOf = oncePerStore((store: OpenCodeStore) => ({
  partsInDatabase: databaseReader(),
  outputs: once(() => outputsByName(store)),
}));

export function messages(source: Source<OpenCodeSession>): AsyncGenerator<Message> {
  const { live, trashed, sessionId, sieve } = source;
  return translated(trashed ? trashedParts(trashed, [sessionId], sieve) : liveParts([live], sieve));
}

export async function* sideMessages(source: Source<OpenCodeSession>): AsyncGenerator<Message> {
  const { live, trashed, descendants, sieve } = source;
  yield* translated(
    trashed ? trashedParts(trashed, trashed.subagents, sieve) : liveParts(descendants, sieve),
  );
  const files = trashed ? trashed.sharedFiles : await outputsOf(live.store, [live, ...descendants]);
  for (const file of files) yield* outputIn(source.locate(file), sieve);
}

async function outputsOf(store: OpenCodeStore, family: OpenCodeSession[]): Promise<string[]> {
  const files = await readerOf(store).outputs();
  if (files.size === 0) return [];
  const names = new Set<string>();
  const collect: Sieve = (bytes) => {
    if (mayNameOutput(bytes)) for (const name of namesSavedBy(bytes.toString())) names.add(name);
    return false;
  };
  // The first JSON releases kept parts where no sieve sees them.
  for await (const { part } of liveParts(family, collect))
    for (const name of namesSavedBy(JSON.stringify(part ?? null))) names.add(name);
  return [...names].flatMap((name) => files.get(name) ?? []);
}

async function* translated(parts: AsyncIterable<MessagePart>): AsyncGenerator<Message> {
  for await (const part of parts) yield* messagesOfPart(part);
}

async function* liveParts(
  sessions: readonly OpenCodeSession[],
  sieve?: Sieve,
): AsyncGenerator<MessagePart> {
  for (const { store, sessionId, location, newestDatabase } of sessions) {
    yield* newestDatabase
      ? readerOf(store).partsInDatabase(newestDatabase, sessionId, sieve)
      : partsInFiles(location, undefined, sieve);
  }
}

async function* trashedParts(
  session: TrashedSession,
  ids: readonly string[],
  sieve?: Sieve,
): AsyncGenerator<MessagePart> {
  if (ids.length === 0) return;
  const newest = new Map<string | undefined, { database: string; updatedAt: number }>();
  for (const database of session.databases) {
    for (const table of MAIN_TABLES) {
      for await (const row of session.savedRows(database, table)) {
        const [id, updatedAt] = [textAt(row, 'id'), timeAt(row, 'time_updated') ?? 0];
        if (updatedAt > (newest.get(id)?.updatedAt ?? -1)) newest.set(id, { database, updatedAt });
      }
    }
  }
  const infoFiles = groupBy(infoFilesOf(session), idOf);
  // Leftovers may have messages, and no row of the session itself.
  const databaseOf = (id: string): string | undefined =>
    newest.get(id)?.database ?? (infoFiles.has(id) ? undefined : session.databases[0]);
  for (const [database, own] of groupBy(ids, databaseOf)) {
    if (database) yield* savedParts(session, database, own, sieve);
    else
      for (const file of own.flatMap((id) => infoFiles.get(id)?.[0] ?? []))
        yield* partsInFiles(file, (original) => session.locate(original), sieve);
  }
}

import type { Agent, TrashedSession } from '../../core/agent';
import type { Message, Source } from '../../core/conversation';
import { groupBy, memoize } from '../../system/collections';
import { textAt, timeAt } from '../../system/json';
import type { Sieve } from '../../system/sift';
import { MarkerWatch } from '../marker-watch';
import { outputIn } from '../messages';
import { databasesIn, infoFilesOf, partsInFiles } from './conversation';
import { databaseReader } from './database-parts';
import { idOf } from './json-layouts';
import type { MessagePart } from './message-rows';
import { messagesOfPart } from './messages';
import { savedParts } from './saved-parts';
import type { OpenCodeSession } from './session';
import { namesSavedBy, outputsByName } from './tool-output';

const OUTPUT_MARKER = '"outputPath';

type Reader = Required<Pick<Agent<OpenCodeSession>, 'messages' | 'sideMessages'>>;

/** Of a session that stands in several places, only the newest copy is read. */
export function reader(): Reader {
  const partsInDatabase = databaseReader();
  const outputsOf = memoize(outputsByName);
  const outputPaths = new MarkerWatch(OUTPUT_MARKER);
  const keyOf = ({ location, sessionId }: OpenCodeSession): string => `${location}#${sessionId}`;

  async function* liveParts(
    sessions: readonly OpenCodeSession[],
    sieve?: Sieve,
  ): AsyncGenerator<MessagePart> {
    for (const [database, own] of groupBy(sessions, ({ newestDatabase }) => newestDatabase)) {
      const ids = own.map(({ sessionId }) => sessionId);
      if (database) yield* partsInDatabase(database, ids, sieve);
      else for (const { location } of own) yield* partsInFiles(location, undefined, sieve);
    }
  }

  async function* outputFiles(source: Source<OpenCodeSession>): AsyncGenerator<string | undefined> {
    if (source.trashed) {
      for (const part of source.trashed.parts)
        if (part.kind === 'blob') yield source.locate(part.path);
      return;
    }
    const files = await outputsOf(source.live.store);
    if (files.size === 0) return;
    const names = new Set<string>();
    const family = [source.live, ...source.descendants].filter((each) =>
      outputPaths.mayBeIn(keyOf(each)),
    );
    for await (const { part } of liveParts(family, (bytes) => bytes.includes(OUTPUT_MARKER)))
      for (const name of namesSavedBy(JSON.stringify(part ?? null))) names.add(name);
    for (const name of names) yield files.get(name);
  }

  return {
    messages: ({ live, trashed, sessionId, sieve }) =>
      translated(
        trashed
          ? trashedParts(trashed, [sessionId], sieve)
          : outputPaths.during(keyOf(live), sieve, (watching) => liveParts([live], watching)),
      ),

    async *sideMessages(source) {
      const { trashed, descendants, sieve } = source;
      yield* translated(
        trashed ? trashedParts(trashed, trashed.subagents, sieve) : liveParts(descendants, sieve),
      );
      for await (const file of outputFiles(source)) yield* outputIn(file, sieve);
    },
  };
}

async function* translated(parts: AsyncIterable<MessagePart>): AsyncGenerator<Message> {
  for await (const part of parts) yield* messagesOfPart(part);
}

async function* trashedParts(
  session: TrashedSession,
  ids: readonly string[],
  sieve?: Sieve,
): AsyncGenerator<MessagePart> {
  if (ids.length === 0) return;
  const newest = new Map<string | undefined, { database: string; updatedAt: number }>();
  for (const database of databasesIn(session)) {
    for await (const { row } of session.savedRows(database, 'session')) {
      const [id, updatedAt] = [textAt(row, 'id'), timeAt(row, 'time_updated') ?? 0];
      if (updatedAt > (newest.get(id)?.updatedAt ?? -1)) newest.set(id, { database, updatedAt });
    }
  }
  const infoFiles = groupBy(infoFilesOf(session), idOf);
  for (const [database, own] of groupBy(ids, (id) => newest.get(id)?.database)) {
    if (database) yield* savedParts(session, database, own, sieve);
    else
      for (const file of own.flatMap((id) => infoFiles.get(id)?.[0] ?? []))
        yield* partsInFiles(file, (original) => session.locate(original), sieve);
  }
}

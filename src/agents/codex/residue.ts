import path from 'node:path';
import type { Residue, Survivors, TrashedSession } from '../../core/agent';
import { groupBy, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { Database } from '../../system/sqlite/database';
import { remainingInUnknownTables } from '../unknown-tables';
import {
  findDatabases,
  isKnown,
  knownTables,
  rolloutIdsOf,
  rowParts,
  type DatabaseFile,
} from './databases';
import type { CodexSession } from './list';
import { logRowFinder, turnRowFinder } from './log-rows';
import { storeHolding, type Store } from './places';
import { kinFinder, mentionFinder, mergedMemories } from './remaining';
import { rolloutAt, type RolloutFile } from './rollout-files';
import { textLogFinder } from './text-log';

/** A purged session, and the residue found so far. */
interface Search extends Residue {
  session: TrashedSession;
  rollouts: RolloutFile[];
  /** Of its threads and their rollouts. */
  ids: string[];
}

export async function residueOf(
  stores: readonly Store[],
  purged: readonly TrashedSession[],
  survivors: Survivors<CodexSession>,
): Promise<Residue[]> {
  const kinOf = await kinFinder(survivors);
  const searches: Search[] = [];
  for (const session of purged) {
    // Leftovers have no rollout among their parts, but their location names the thread.
    const paths = unique([session.location, ...session.parts.map((part) => part.path)]);
    const rollouts = paths.flatMap((file) => rolloutAt(file) ?? []);
    const remaining = await kinOf(session);
    searches.push({ session, rollouts, ids: rolloutIdsOf(rollouts), parts: [], remaining });
  }
  const byStore = groupBy(searches, ({ session }) => storeHolding(stores, session.location));
  for (const [store, own] of byStore) if (store) await searchStore(store, own);
  return searches.map(({ parts, remaining }) => ({ parts, remaining }));
}

async function searchStore(store: Store, searches: readonly Search[]): Promise<void> {
  const batch = unique(searches.flatMap(({ ids }) => ids));
  for (const database of await findDatabases(store)) {
    try {
      if (isKnown(database)) searchKnownTables(database, searches, batch);
      searchUnknownTables(database, searches, batch);
    } catch (error) {
      const why = `It could not be searched for the session's rows: ${messageOf(error)}`;
      for (const { remaining } of searches) remaining.push({ path: database.path, why });
    }
  }
  const loggedBy = await textLogFinder(
    path.join(store.root, 'log', 'codex-tui.log'),
    new Set(batch),
  );
  const mentionsOf = await mentionFinder(store, new Set(batch));
  for (const { session, ids, parts, remaining } of searches) {
    const logged = loggedBy(ids);
    parts.push(...logged.parts);
    remaining.push(
      ...logged.remaining,
      ...(await mergedMemories(store, session)),
      ...mentionsOf(ids),
    );
  }
}

function searchKnownTables(
  file: DatabaseFile,
  searches: readonly Search[],
  batch: readonly string[],
): void {
  // An upgrade since the delete may have made this database.
  for (const { parts, rollouts } of searches) parts.push(...rowParts([file], rollouts));
  using database = Database.open(file.path);
  if (!database) return;
  const finders = [logRowFinder(database, batch), turnRowFinder(database, batch)];
  for (const { ids, parts } of searches) {
    const tables = finders.flatMap((find) => find(ids));
    if (tables.length > 0) parts.push({ kind: 'rows', path: file.path, tables });
  }
}

function searchUnknownTables(
  file: DatabaseFile,
  searches: readonly Search[],
  batch: readonly string[],
): void {
  const known = knownTables(file);
  if (remainingInUnknownTables(file.path, known, batch).length === 0) return;
  for (const { ids, remaining } of searches)
    remaining.push(...remainingInUnknownTables(file.path, known, ids));
}

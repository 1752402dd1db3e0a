import path from 'node:path';
import type { Part } from '../../model/part';
import { groupBy, sum, unique } from '../../system/collections';
import { readJson } from '../../system/files';
import { listAt } from '../../system/json';
import { IN_LIST } from '../../system/sqlite/database';
import type { Batch, FootprintFinder } from '../kit/description';
import { familyFinder, ownFile, sharedFile } from '../kit/footprints';
import type { Distribution } from './distribution';
import { filesSeenIn } from './folders';
import { sideFileFinder } from './json-layouts';
import { inUnlistedTables, openSeen } from './schema';
import { idsByDatabase, type OpenCodeSession } from './session';
import { selectorsFor } from './tables';
import { tabFinder } from './tabs';
import { outputsBySession } from './tool-output';
import { isOfVersion2, migrationOf } from './upgrade';

export async function footprints(
  batch: Batch<OpenCodeSession>,
): Promise<FootprintFinder<OpenCodeSession>> {
  const { store, targets, areGone } = batch;
  const familyOf = familyFinder(batch);
  const members = unique(targets.flatMap(familyOf));
  const [sideFilesOf, outputs] = [
    await sideFileFinder(store),
    await outputsBySession(store, members),
  ];
  const tabsOf = await tabFinder(store);
  const facts = new Map(idsByDatabase(members).map(([file, ids]) => [file, factsOf(file, ids)]));
  const plans = groupBy(await filesSeenIn(path.join(store.folder, 'plans')), (file) =>
    path.basename(file),
  );

  return async (session) => {
    const family = familyOf(session);
    const ids = family.map(({ sessionId }) => sessionId);
    const files: string[] = [];
    for (const { sessionId, infoFiles, plan = '' } of family)
      files.push(...infoFiles, ...(await sideFilesOf(sessionId)), ...(plans.get(plan) ?? []));
    const databases = unique(family.flatMap((each) => each.databases));
    const rows = databases.map((file) =>
      rowsPart(store.distribution, file, family, facts.get(file) as DatabaseFacts),
    );
    const todos = ids.map((id) =>
      Math.max(0, ...databases.map((file) => facts.get(file)?.todos.get(id) ?? 0)),
    );
    const isInDatabase = session.mainRows.length > 0 || (areGone && databases.length > 0);
    const own = isInDatabase ? [...rows, ...files.map(ownFile)] : [...files.map(ownFile), ...rows];
    const shared = unique(ids.flatMap((id) => [...(outputs.get(id) ?? [])])).map(sharedFile);
    // A session that is gone has no main part: its rows are leftovers like the rest.
    const main = areGone ? undefined : own.shift();
    const tabs = tabsOf(ids);
    const why = 'It could not be read, and may have a copy of the session.';
    const left = [
      ...(session.unreadDatabases ?? []).map((file) => ({ path: file, why })),
      ...tabs.left,
    ];
    return {
      main,
      parts: [...own, ...shared, ...tabs.parts],
      left: left.length > 0 ? left : undefined,
      subagents: ids.slice(1),
      todos: isInDatabase ? sum(todos) : await todosIn(files),
    };
  };
}

interface DatabaseFacts {
  isOfVersion2: boolean;
  isMigrating: boolean;
  /** See `inUnlistedTables`. */
  unlisted: Map<string, string>;
  todos: Map<string, number>;
}

function factsOf(file: string, ids: string[]): DatabaseFacts {
  using database = openSeen(file);
  const sql = `SELECT session_id AS id, count(*) AS todos FROM todo WHERE session_id ${IN_LIST} GROUP BY 1`;
  const counts = database.has('todo', 'session_id') ? database.all(sql, ids) : [];
  const migration = migrationOf(database);
  return {
    isOfVersion2: isOfVersion2(database),
    isMigrating: migration !== undefined && migration.completedAt === undefined,
    unlisted: inUnlistedTables(database, ids),
    todos: new Map(counts.map(({ id, todos }) => [String(id), Number(todos)])),
  };
}

/** Throws where a delete would take only half of the session. */
function rowsPart(
  distribution: Distribution,
  file: string,
  family: readonly OpenCodeSession[],
  facts: DatabaseFacts,
): Part {
  const ids = family.map(({ sessionId }) => sessionId);
  const [table] = ids.flatMap((id) => facts.unlisted.get(id) ?? []);
  if (table) throw new Error(`${file} may have it in the table ${table} too, which is not known`);
  if (facts.isMigrating && family.some(({ isUnmigrated }) => isUnmigrated))
    throw new Error(`OpenCode 2 has yet to copy it within ${file}. Start that, and let it finish`);
  return {
    kind: 'rows',
    path: file,
    tables: selectorsFor(distribution, ids, facts.isOfVersion2),
    essential: true,
  };
}

async function todosIn(files: readonly string[]): Promise<number> {
  const lists = files.filter((file) => path.basename(path.dirname(file)) === 'todo');
  return sum(await Promise.all(lists.map(async (file) => listAt(await readJson(file)).length)));
}

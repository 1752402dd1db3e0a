import path from 'node:path';
import type { Footprint } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import { descendantFinder } from '../../core/subagents';
import { groupBy, sum, unique } from '../../system/collections';
import { filesIn, readJson } from '../../system/files';
import { listAt } from '../../system/json';
import { Database } from '../../system/sqlite/database';
import { sideFileFinder } from './json-layouts';
import { idsByDatabase, type OpenCodeSession } from './session';
import { AMONG, selectorsFor } from './tables';
import { outputsBySession } from './tool-output';

export async function footprintsOf(
  targets: readonly OpenCodeSession[],
  live: readonly OpenCodeSession[],
): Promise<Footprint[]> {
  const footprints = new Map<OpenCodeSession, Footprint>();
  for (const [store, own] of groupBy(targets, (target) => target.store)) {
    const descendantsOf = descendantFinder(live.filter((session) => session.store === store));
    const members = unique(own.flatMap((target) => [target, ...descendantsOf(target)]));
    const sideFilesOf = await sideFileFinder(store);
    const outputs = await outputsBySession(store, members);
    const todos = countTodos(members);
    const plans = groupBy(await filesIn(path.join(store.folder, 'plans')), (file) =>
      path.basename(file),
    );

    for (const target of own) {
      const family = [target, ...descendantsOf(target)];
      const ids = family.map(({ sessionId }) => sessionId);
      const files: string[] = [];
      for (const { sessionId, infoFiles, plan = '' } of family)
        files.push(...infoFiles, ...(await sideFilesOf(sessionId)), ...(plans.get(plan) ?? []));
      const rows = unique(family.flatMap(({ databases }) => databases)).map((file): Part => ({
        kind: 'rows',
        path: file,
        tables: selectorsFor(ids),
        essential: true,
      }));
      const owned = files.map((file): Part => ({ kind: 'owned', path: file }));
      const blobs = unique(ids.flatMap((id) => [...(outputs.get(id) ?? [])])).map((file): Part => ({
        kind: 'blob',
        path: file,
      }));
      const isInDatabase = target.databases.length > 0;
      footprints.set(target, {
        parts: [...(isInDatabase ? [...rows, ...owned] : [...owned, ...rows]), ...blobs],
        subagents: ids.slice(1),
        todos: isInDatabase ? sum(ids.map((id) => todos.get(id) ?? 0)) : await todosIn(files),
      });
    }
  }
  return targets.map((target) => footprints.get(target) as Footprint);
}

function countTodos(sessions: readonly OpenCodeSession[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [file, ids] of idsByDatabase(sessions)) {
    using database = Database.open(file);
    if (!database?.has('todo', 'session_id')) continue;
    const sql = `SELECT session_id AS id, count(*) AS todos FROM todo WHERE session_id ${AMONG} GROUP BY 1`;
    for (const { id, todos } of database.rows(sql, ids)) counts.set(String(id), Number(todos));
  }
  return counts;
}

async function todosIn(files: readonly string[]): Promise<number> {
  const lists = files.filter((file) => path.basename(path.dirname(file)) === 'todo');
  return sum(await Promise.all(lists.map(async (file) => listAt(await readJson(file)).length)));
}

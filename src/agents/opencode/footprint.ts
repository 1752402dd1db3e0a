import path from 'node:path';
import type { Part } from '../../model/part';
import { groupBy, sum, unique } from '../../system/collections';
import { filesIn, readJson } from '../../system/files';
import { listAt } from '../../system/json';
import { Database, IN_LIST } from '../../system/sqlite/database';
import type { Batch, FootprintFinder } from '../kit/description';
import { familyFinder, ownFile, sharedFile } from '../kit/footprints';
import { sideFileFinder } from './json-layouts';
import { idsByDatabase, type OpenCodeSession } from './session';
import { selectorsFor } from './tables';
import { outputsBySession } from './tool-output';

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
  const todos = countTodos(members);
  const plans = groupBy(await filesIn(path.join(store.folder, 'plans')), (file) =>
    path.basename(file),
  );

  return async (session) => {
    const family = familyOf(session);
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
    const isInDatabase = session.databases.length > 0;
    const own = isInDatabase ? [...rows, ...files.map(ownFile)] : [...files.map(ownFile), ...rows];
    const shared = unique(ids.flatMap((id) => [...(outputs.get(id) ?? [])])).map(sharedFile);
    // A session that is gone has no main part: its rows are leftovers like the rest.
    const main = areGone ? undefined : own.shift();
    return {
      main,
      parts: [...own, ...shared],
      subagents: ids.slice(1),
      todos: isInDatabase ? sum(ids.map((id) => todos.get(id) ?? 0)) : await todosIn(files),
    };
  };
}

function countTodos(sessions: readonly OpenCodeSession[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [file, ids] of idsByDatabase(sessions)) {
    using database = Database.open(file);
    if (!database?.has('todo', 'session_id')) continue;
    const sql = `SELECT session_id AS id, count(*) AS todos FROM todo WHERE session_id ${IN_LIST} GROUP BY 1`;
    for (const { id, todos } of database.rows(sql, ids)) counts.set(String(id), Number(todos));
  }
  return counts;
}

async function todosIn(files: readonly string[]): Promise<number> {
  const lists = files.filter((file) => path.basename(path.dirname(file)) === 'todo');
  return sum(await Promise.all(lists.map(async (file) => listAt(await readJson(file)).length)));
}

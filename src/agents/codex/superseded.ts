import path from 'node:path';
import type { Remaining } from '../../model/result';
import type { TrashedSession } from '../../model/session';
import { databasesIn } from './databases';

/**
 * For `holdBack`. Codex may leave a database behind when it moves to the next version, and rows that
 * went back there would never be seen. One that the delete knew of has its own saved rows.
 */
export async function supersededDatabases(session: TrashedSession): Promise<Remaining[]> {
  const held: Remaining[] = [];
  for (const file of session.databases) {
    const beside = await databasesIn(path.dirname(file));
    const kind = beside.find((each) => each.path === file)?.kind;
    const newest = beside.find((each) => each.kind === kind)?.path;
    if (newest && !session.databases.includes(newest) && (await hasSavedRows(session, file)))
      held.push({ path: file, why: `Codex has moved on to ${path.basename(newest)}.` });
  }
  return held;
}

async function hasSavedRows(session: TrashedSession, file: string): Promise<boolean> {
  for (const table of session.tablesOf(file))
    for await (const _row of session.savedRows(file, table)) return true;
  return false;
}

import type { Remaining } from '../../model/result';
import type { TrashedSession } from '../../model/session';
import { textAt } from '../../system/json';
import { Database } from '../../system/sqlite/database';
import { mainTablesOf, unlistedMainTables } from './schema';
import { lacksInstructions } from './shared-rows';
import { MAIN_TABLES, type MainTable } from './tables';
import { isOfVersion2 } from './upgrade';

const STILL_READABLE = 'It can still be read and exported from the trash.';

interface SavedRow {
  table: MainTable;
  id: string;
  createdAt: unknown;
}

/** Names each database in which the saved rows would not make the session that was deleted. */
export async function holdBack(session: TrashedSession): Promise<Remaining[]> {
  const held: Remaining[] = [];
  for (const file of session.databases) {
    using database = Database.open(file);
    const why = database && (await obstacleIn(database, session));
    if (why) held.push({ path: file, why });
  }
  return held;
}

async function obstacleIn(
  database: Database,
  session: TrashedSession,
): Promise<string | undefined> {
  const saved: SavedRow[] = [];
  for (const table of MAIN_TABLES) {
    for await (const row of session.savedRows(database.file, table))
      saved.push({ table, id: textAt(row, 'id') ?? '', createdAt: row.time_created });
  }
  if (saved.length === 0) return undefined;
  if (isOfVersion2(database) && !session.tablesOf(database.file).includes('session_v2'))
    return `It was deleted before OpenCode 2 took over this database. OpenCode 2 copies 1.x sessions only once, and would not show it. ${STILL_READABLE}`;
  const [unlisted] = unlistedMainTables(database);
  if (unlisted)
    return `This database now keeps sessions in the table ${unlisted}, which is not known. ${STILL_READABLE}`;
  const taken = saved.find((row) => row.id !== session.sessionId && isTaken(database, row, saved));
  if (taken)
    return `Another session now has the id of its subagent ${taken.id}. Delete that one, then restore again.`;
  if (await lacksInstructions(database, session))
    return `This database no longer has the instructions that it began with, so OpenCode could not continue it. ${STILL_READABLE}`;
  return undefined;
}

/** Given an id that it does not have, OpenCode 2 begins a new session under it. */
function isTaken(database: Database, { id }: SavedRow, saved: readonly SavedRow[]): boolean {
  return mainTablesOf(database)
    .flatMap((table) => database.all(`SELECT * FROM ${table} WHERE id = ?`, id))
    .some((row) => !saved.some((each) => each.id === id && each.createdAt === row.time_created));
}

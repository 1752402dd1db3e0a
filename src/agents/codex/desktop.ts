import path from 'node:path';
import type { Part, RowSelector } from '../../model/part';
import type { Remaining } from '../../model/result';
import { fs } from '../../system/fs';
import { known, valueOf } from '../../system/look';
import { lookAtPath } from '../../system/presence';
import { Database, failedAs, type Row } from '../../system/sqlite/database';
import type { Purged, TraceRule } from '../kit/description';
import { uuidsIn } from '../kit/ids';
import { leaveIfMentioned } from '../kit/trace-rules';
import { assertVisible } from '../kit/side-places';
import { isCodexDatabase } from './databases';
import { desktopStateOf, nestedFolderOf } from './places';
import { idsInTable } from './table-text';
import { visibleEntries } from './visible';

// The desktop app's own records of a thread. Their layout is not documented, so it is looked up.

const DATABASE = /^codex.*\.db$/;
const CATALOG = 'local_thread_catalog';
const TABLES = [CATALOG, 'thread_turn_summaries'];
/** The catalog also lists the threads of other machines, where a copy may live on. */
const THIS_HOST = 'local';

export const IN_DESKTOP_APP = 'The desktop app lists the session here, and may keep its title.';

export interface DesktopDatabase {
  path: string;
  /** Those that a delete clears. `undefined` if SQLite cannot read the file. */
  tables?: { table: string; byHost: boolean }[];
}

export async function findDesktopDatabases(store: string): Promise<DesktopDatabase[]> {
  const found: DesktopDatabase[] = [];
  for (const file of await nestedFiles(store))
    if (DATABASE.test(path.basename(file))) found.push(await inspect(file));
  return found;
}

async function nestedFiles(store: string): Promise<string[]> {
  const folder = nestedFolderOf(store);
  const entries = (await visibleEntries(folder)).filter((entry) => !entry.isDirectory());
  return entries.map(({ name }) => path.join(folder, name));
}

async function inspect(file: string): Promise<DesktopDatabase> {
  await assertVisible(file);
  try {
    using database = Database.open(file);
    const tables = TABLES.filter((table) => database?.has(table, 'thread_id')).map((table) => ({
      table,
      byHost: table === CATALOG && database?.has(table, 'host_id') === true,
    }));
    return { path: file, tables };
  } catch (error) {
    if (failedAs('damaged', error)) return { path: file };
    throw error;
  }
}

export function desktopRows(databases: readonly DesktopDatabase[], ids: string[]): Part[] {
  return databases.flatMap(({ path: file, tables: cleared = [] }) => {
    const tables = cleared.map(({ table, byHost }): RowSelector => ({
      table,
      where: { thread_id: ids, ...(byHost && { host_id: [THIS_HOST] }) },
    }));
    return tables.length > 0 ? { kind: 'rows', path: file, tables } : [];
  });
}

/** The sidebar's rows for the threads of this machine. */
export function catalogRows({ path: file, tables }: DesktopDatabase): Row[] {
  if (!tables) throw new Error(`${file} is damaged`);
  const catalog = tables.find(({ table }) => table === CATALOG);
  using database = catalog && Database.open(file);
  const where = catalog?.byHost ? `WHERE host_id = '${THIS_HOST}'` : '';
  return database?.all(`SELECT * FROM ${CATALOG} ${where}`) ?? [];
}

/**
 * Builds a function that names the app's state file if it holds one of these ids, or may. The file is
 * never changed: it is mostly settings, and the app writes all of it back from memory.
 */
export async function desktopStateFinder(
  store: string,
): Promise<(ids: readonly string[]) => Remaining[]> {
  const file = desktopStateOf(store);
  const held = await known(async () => {
    const stats = await lookAtPath(file);
    const isFile = stats.is !== 'no' && valueOf(stats).isFile();
    return new Set(isFile ? uuidsIn(await fs.readFile(file, 'utf8')) : []);
  });
  if (held.is === 'unknown')
    return () => [
      { path: file, why: `It may list the session, and cannot be read: ${held.reason}` },
    ];
  return (ids) =>
    ids.some((id) => held.value.has(id)) ? [{ path: file, why: IN_DESKTOP_APP }] : [];
}

/** A rule for each file in `sqlite/` that is not one of Codex's own databases. */
export async function desktopRules(store: string, purged: readonly Purged[]): Promise<TraceRule[]> {
  const name = leaveIfMentioned(purged, IN_DESKTOP_APP, ({ ids }) => ids);
  const search: TraceRule[1] = async (file) => {
    const main = file.replace(/-(?:wal|shm|journal)$/, '');
    if (isCodexDatabase(main)) return;
    const database = DATABASE.test(path.basename(main)) ? await inspect(main) : undefined;
    if (!database?.tables?.length) return name(file);
    if (file === main) clearDatabase(database, purged);
  };
  return (await nestedFiles(store)).map((file) => [file, search]);
}

/** Its bytes would still show the rows that are about to go, so the other rows are read one by one. */
function clearDatabase(desktop: DesktopDatabase, purged: readonly Purged[]): void {
  using database = Database.open(desktop.path);
  if (!database) return;
  const batch = new Set(purged.flatMap(({ ids }) => ids));
  const kept = database.tables().map((table) => {
    const cleared = desktop.tables?.find((each) => each.table === table);
    const goes = (row: Row): boolean =>
      batch.has(String(row.thread_id)) && (!cleared?.byHost || row.host_id === THIS_HOST);
    return idsInTable(database, table, (row) => !cleared || !goes(row));
  });
  for (const session of purged) {
    session.remove(...desktopRows([desktop], session.ids));
    if (session.ids.some((id) => kept.some((ids) => ids.has(id))))
      session.leave(desktop.path, IN_DESKTOP_APP);
  }
}

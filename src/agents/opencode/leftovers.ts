import path from 'node:path';
import { sum, unique } from '../../system/collections';
import { namesIn } from '../../system/files';
import { textAt, timeAt, valueAt } from '../../system/json';
import { NO, unknown, yes, type Look } from '../../system/look';
import { IN_LIST, type Database } from '../../system/sqlite/database';
import { lookForOtherSessionTables } from '../../system/sqlite/session-tables';
import type { LeftoversDescription } from '../kit/description';
import { blankSession, idsInProjects } from '../kit/leftovers';
import type { Distribution } from './distribution';
import { namesSeenIn } from './folders';
import { idOf, infoFolders, sideFilesById } from './json-layouts';
import { dataOf } from './message-rows';
import { databasesOf, mainDatabaseOf, planName, type OpenCodeStore } from './places';
import { findOpenCode } from './processes';
import { mainTablesOf, openSeen, unlistedMainTables } from './schema';
import type { OpenCodeSession } from './session';
import { knownTables, sessionColumns } from './tables';
import { deletedByVersion2 } from './upgrade';

const SESSION_ID = /^ses_[0-9A-Za-z]{26}$/;

type LastKnown = Pick<OpenCodeSession, 'title' | 'cwd' | 'updatedAt' | 'bytes' | 'plan'>;

// OpenCode sweeps nothing. Someone deleted each of these sessions, so none is marked `holdsPrompts`.
export const leftovers: LeftoversDescription<OpenCodeSession> = { candidates, existingIds };

async function candidates(store: OpenCodeStore): Promise<OpenCodeSession[]> {
  // Nothing tells which ids a process holds. The service holds none that has no row yet.
  if ((await findOpenCode(store)).some(({ role }) => role !== 'service')) return [];
  const databases = (await databasesOf(store)).map((file) => ({
    file,
    orphans: orphansIn(store.distribution, file),
  }));
  const withFiles = await sideFilesById(store);
  return unique([...databases.flatMap(({ orphans }) => [...orphans.keys()]), ...withFiles.keys()])
    .filter((id) => SESSION_ID.test(id))
    .map((id) => {
      const own = databases.filter(({ orphans }) => orphans.has(id));
      return {
        ...blankSession(store, id, own[0]?.file ?? mainDatabaseOf(store)),
        ...own[0]?.orphans.get(id),
        bytes: sum(own.map(({ orphans }) => orphans.get(id)?.bytes ?? 0)),
        databases: own.map(({ file }) => file),
        newestDatabase: own[0]?.file,
        mainRows: [],
        infoFiles: [],
      };
    });
}

async function existingIds(store: OpenCodeStore): Promise<Look<Set<string>>> {
  const databases = await databasesOf(store);
  const { databaseVariable, sideDatabases } = store.distribution;
  const names = [...databases.map((file) => path.basename(file)), ...sideDatabases];
  const isOther = (name: string): boolean =>
    /\.(?:db|sqlite3?)$/.test(name) && !names.includes(name);
  if ((await namesIn(store.folder)).some(isOther))
    return unknown(`${databaseVariable} may name another of its databases in another shell`);
  if (store.chosenDatabase && !databases.includes(store.chosenDatabase))
    return unknown(`the database that ${databaseVariable} names is not there`);
  const inFiles = await idsInProjects(path.join(store.folder, 'storage', 'session'), idOf);
  if (inFiles.is === 'unknown') return inFiles;

  const ids = new Set(inFiles.is === 'yes' ? inFiles.value : []);
  for (const folder of await infoFolders(store))
    for (const name of await namesSeenIn(folder)) ids.add(idOf(name));
  if (databases.length === 0 && ids.size === 0) return NO;
  for (const file of databases) {
    const others = await lookForOtherSessionTables(file, knownTables(store.distribution));
    if (others.is === 'unknown') return others;
    using database = openSeen(file);
    const tables = mainTablesOf(database);
    if (tables.length === 0) return unknown(`${file} has no table of sessions`);
    const [strange] = [
      ...unlistedMainTables(database),
      ...(others.is === 'yes' ? others.value : []),
    ];
    if (strange)
      return unknown(`${file} may keep sessions in the table ${strange}, which is not known`);
    const deleted = deletedByVersion2(database);
    for (const table of tables) {
      for (const { id } of database.rows(`SELECT id FROM ${table}`))
        if (!deleted.has(String(id))) ids.add(String(id));
    }
  }
  return yes(ids);
}

/** The ids that have rows and are no session, or only the 1.x copy of one that OpenCode 2 deleted. */
function orphansIn(distribution: Distribution, file: string): Map<string, LastKnown> {
  const found = new Map<string, LastKnown>();
  using database = openSeen(file);
  const mainTables: string[] = mainTablesOf(database);
  if (mainTables.length === 0) return found;
  const deleted = [...deletedByVersion2(database)];
  if (deleted.length > 0) {
    for (const row of database.rows(`SELECT * FROM session WHERE id ${IN_LIST}`, deleted)) {
      const [title, cwd] = [textAt(row, 'title'), textAt(row, 'directory') ?? null];
      const updatedAt = timeAt(row, 'time_updated') ?? 0;
      found.set(String(row.id), {
        title,
        cwd,
        updatedAt,
        bytes: 0,
        plan: planName(row.time_created, row.slug),
      });
    }
  }
  for (const [table, column] of sessionColumns(distribution)) {
    if (mainTables.includes(table) || !database.has(table, column)) continue;
    // Apart from the sizes, so that an index answers it and no session's content is read.
    const isNoSession = mainTables.map((main) => `${column} NOT IN (SELECT id FROM ${main})`);
    const orphaned = `SELECT DISTINCT ${column} AS id FROM ${table} WHERE ${isNoSession.join(' AND ')}`;
    const ids = database.all(orphaned).map(({ id }) => String(id));
    const size = database.has(table, 'data') ? 'total(octet_length(data))' : '0';
    const sizes = `SELECT ${column} AS id, ${size} AS bytes FROM ${table} WHERE ${column} ${IN_LIST} GROUP BY 1`;
    for (const row of database.all(sizes, [...ids, ...deleted])) {
      const id = String(row.id);
      const known = found.get(id) ?? lastKnown(database, id);
      found.set(id, { ...known, bytes: known.bytes + Number(row.bytes) });
    }
  }
  return found;
}

/** The event log repeats the session's row at each change. */
function lastKnown(database: Database, id: string): LastKnown {
  const sql = `SELECT data FROM event WHERE aggregate_id = ? AND type LIKE 'session.%' AND instr(data, '"title"') ORDER BY seq DESC LIMIT 1`;
  const hasEvents = database.has('event', 'aggregate_id', 'seq', 'type', 'data');
  const info = valueAt(dataOf(hasEvents && database.all(sql, id)[0]?.data), 'info');
  return {
    title: textAt(info, 'title'),
    cwd: textAt(info, 'directory') ?? null,
    updatedAt: timeAt(info, 'time', 'updated') ?? 0,
    bytes: 0,
  };
}

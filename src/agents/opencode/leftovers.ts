import path from 'node:path';
import { sum, unique } from '../../system/collections';
import { namesIn } from '../../system/files';
import { textAt, timeAt, valueAt } from '../../system/json';
import { NO, unknown, yes, type Look } from '../../system/look';
import { Database, IN_LIST } from '../../system/sqlite/database';
import type { LeftoversDescription } from '../kit/description';
import { blankSession, idsInProjects } from '../kit/leftovers';
import { idOf, infoFolders, sideFilesById } from './json-layouts';
import { dataOf } from './message-rows';
import { databasesOf, mainDatabaseOf, type OpenCodeStore } from './places';
import { findOpenCode } from './processes';
import type { OpenCodeSession } from './session';
import { SESSION_COLUMNS } from './tables';

const SESSION_ID = /^ses_[0-9A-Za-z]{26}$/;

type LastKnown = Pick<OpenCodeSession, 'title' | 'cwd' | 'updatedAt' | 'bytes'>;

export const leftovers: LeftoversDescription<OpenCodeSession> = { candidates, existingIds };

async function candidates(store: OpenCodeStore): Promise<OpenCodeSession[]> {
  // Nothing tells which ids a process holds.
  if ((await findOpenCode(store)).length > 0) return [];
  const databases = (await databasesOf(store)).map((file) => ({ file, orphans: orphansIn(file) }));
  const withFiles = (await sideFilesById(store)).keys();
  return unique([...databases.flatMap(({ orphans }) => [...orphans.keys()]), ...withFiles])
    .filter((id) => SESSION_ID.test(id))
    .map((id) => {
      const own = databases.filter(({ orphans }) => orphans.has(id));
      return {
        ...blankSession(store, id, own[0]?.file ?? mainDatabaseOf(store)),
        ...own[0]?.orphans.get(id),
        bytes: sum(own.map(({ orphans }) => orphans.get(id)?.bytes ?? 0)),
        databases: own.map(({ file }) => file),
        infoFiles: [],
      };
    });
}

async function existingIds(store: OpenCodeStore): Promise<Look<Set<string>>> {
  const databases = await databasesOf(store);
  const names = databases.map((file) => path.basename(file));
  const isOther = (name: string): boolean =>
    /\.(?:db|sqlite3?)$/.test(name) && !names.includes(name);
  if ((await namesIn(store.folder)).some(isOther))
    return unknown('OPENCODE_DB may name another of its databases in another shell');
  if (store.chosenDatabase && !databases.includes(store.chosenDatabase))
    return unknown('the database that OPENCODE_DB names is not there');
  const inFiles = await idsInProjects(path.join(store.folder, 'storage', 'session'), idOf);
  if (inFiles.is === 'unknown') return inFiles;

  const ids = new Set(inFiles.is === 'yes' ? inFiles.value : []);
  for (const folder of await infoFolders(store))
    for (const name of await namesIn(folder)) ids.add(idOf(name));
  if (databases.length === 0 && ids.size === 0) return NO;
  for (const file of databases) {
    using database = Database.open(file);
    if (!database?.has('session', 'id')) return unknown(`${file} has no table of sessions`);
    for (const { id } of database.rows('SELECT id FROM session')) ids.add(String(id));
  }
  return yes(ids);
}

/** The ids that have rows and no row in `session`. */
function orphansIn(file: string): Map<string, LastKnown> {
  const found = new Map<string, LastKnown>();
  using database = Database.open(file);
  if (!database?.has('session', 'id')) return found;
  for (const [table, column] of Object.entries(SESSION_COLUMNS)) {
    if (table === 'session' || !database.has(table, column)) continue;
    // Apart from the sizes, so that an index answers it and no session's content is read.
    const orphaned = `SELECT DISTINCT ${column} AS id FROM ${table} WHERE ${column} NOT IN (SELECT id FROM session)`;
    const ids = database.all(orphaned).map(({ id }) => String(id));
    const size = database.has(table, 'data') ? 'total(octet_length(data))' : '0';
    const sizes = `SELECT ${column} AS id, ${size} AS bytes FROM ${table} WHERE ${column} ${IN_LIST} GROUP BY 1`;
    for (const { id, bytes } of database.all(sizes, ids)) {
      const known = found.get(String(id)) ?? lastKnown(database, String(id));
      found.set(String(id), { ...known, bytes: known.bytes + Number(bytes) });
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

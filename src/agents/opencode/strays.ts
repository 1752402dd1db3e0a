import path from 'node:path';
import type { Stray } from '../../core/agent';
import { sum, unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { namesIn } from '../../system/files';
import { textAt, timeAt, valueAt } from '../../system/json';
import { Database } from '../../system/sqlite/database';
import { namesInProjects } from '../names-in-projects';
import { strayOf } from '../strays';
import { footprintsOf } from './footprint';
import { idOf, infoFolders, sideFilesById } from './json-layouts';
import { dataOf } from './message-rows';
import { databasesOf, mainDatabaseOf, type Places, type Store } from './places';
import { findOpenCode } from './processes';
import type { OpenCodeSession } from './session';
import { AMONG, SESSION_COLUMNS } from './tables';

const SESSION_ID = /^ses_[0-9A-Za-z]{26}$/;

type Remains = Pick<OpenCodeSession, 'title' | 'cwd' | 'updatedAt' | 'bytes'>;

export async function straysOf(machine: Machine, places: Places): Promise<Stray[]> {
  // Nothing tells which ids a process holds.
  if ((await findOpenCode(machine)).length > 0) return [];
  const absent: OpenCodeSession[][] = [];
  for (const store of places.stores) absent.push(await absentFrom(store));
  const sessions = absent.flat();
  // With no live sessions to look among, since a subagent that outlived its parent is one of those.
  const footprints = await footprintsOf(sessions, []);
  return Promise.all(
    sessions.map((session, index) =>
      strayOf('leftover', session, { parts: footprints[index]?.parts ?? [] }),
    ),
  );
}

async function absentFrom(store: Store): Promise<OpenCodeSession[]> {
  const databases = await databasesOf(store);
  const orphans = databases.map((file) => ({ file, remains: orphansIn(file) }));
  const withFiles = [...(await sideFilesById(store)).keys()];
  // Read last, so that a session that has begun meanwhile is among them.
  const existing = await existingIds(store, databases);
  if (!existing) return [];
  return unique([...orphans.flatMap(({ remains }) => [...remains.keys()]), ...withFiles])
    .filter((sessionId) => SESSION_ID.test(sessionId) && !existing.has(sessionId))
    .map((sessionId) => {
      const own = orphans.filter(({ remains }) => remains.has(sessionId));
      return {
        sessionId,
        title: undefined,
        cwd: null,
        updatedAt: 0,
        ...own[0]?.remains.get(sessionId),
        bytes: sum(own.map(({ remains }) => remains.get(sessionId)?.bytes ?? 0)),
        location: own[0]?.file ?? mainDatabaseOf(store),
        store,
        databases: own.map(({ file }) => file),
        infoFiles: [],
      };
    });
}

/** `undefined` if sessions may stand where they cannot be seen. */
async function existingIds(
  store: Store,
  databases: readonly string[],
): Promise<Set<string> | undefined> {
  const known = databases.map((file) => path.basename(file));
  // `OPENCODE_DB` may name one of these in another shell.
  const others = (await namesIn(store.folder)).filter(
    (name) => /\.(?:db|sqlite3?)$/.test(name) && !known.includes(name),
  );
  const isChosenAway = store.chosenDatabase && !databases.includes(store.chosenDatabase);
  const infoNames = await namesInProjects(path.join(store.folder, 'storage', 'session'));
  if (others.length > 0 || isChosenAway || !infoNames) return undefined;
  const ids = new Set(infoNames.map(idOf));
  for (const folder of await infoFolders(store))
    for (const name of await namesIn(folder)) ids.add(idOf(name));
  if (databases.length === 0 && ids.size === 0) return undefined;
  for (const file of databases) {
    using database = Database.open(file);
    if (!database?.has('session', 'id')) return undefined;
    for (const { id } of database.rows('SELECT id FROM session')) ids.add(String(id));
  }
  return ids;
}

/** The ids that have rows and no row in `session`. */
function orphansIn(file: string): Map<string, Remains> {
  const found = new Map<string, Remains>();
  using database = Database.open(file);
  if (!database?.has('session', 'id')) return found;
  for (const [table, column] of Object.entries(SESSION_COLUMNS)) {
    if (table === 'session' || !database.has(table, column)) continue;
    // Apart from the sizes, so that an index answers it and no session's content is read.
    const orphaned = `SELECT DISTINCT ${column} AS id FROM ${table} WHERE ${column} NOT IN (SELECT id FROM session)`;
    const ids = database.all(orphaned).map(({ id }) => String(id));
    const size = database.has(table, 'data') ? 'total(octet_length(data))' : '0';
    const sizes = `SELECT ${column} AS id, ${size} AS bytes FROM ${table} WHERE ${column} ${AMONG} GROUP BY 1`;
    for (const { id, bytes } of database.all(sizes, ids)) {
      const known = found.get(String(id)) ?? lastKnown(database, String(id));
      found.set(String(id), { ...known, bytes: known.bytes + Number(bytes) });
    }
  }
  return found;
}

/** The event log repeats the session's row at each change. */
function lastKnown(database: Database, id: string): Remains {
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

import { dirname } from 'node:path';
import type { PartOf } from '../../model/part';
import { fs } from '../../system/fs';
import { Database, failedAs, quoted, requireSqlite } from '../../system/sqlite/database';
import { takesLongToClear } from '../../system/sqlite/remnants';
import { formatBytes } from '../../system/text';
import type { PartKind } from './kind';

/** While we wait for a reader to leave, SQLite keeps the agent's writes out. */
const BUSY_WAIT_MS = 250;

/** Deleted rows stay readable in full-text indexes, free pages and the WAL until this has run. */
export const compact: PartKind<PartOf<'compact'>> = {
  action: 'is cleared of remnants at the purge',
  payloadFolder: 'records',
  opensPath: true,
  slow: true,

  async scrub(path) {
    using database = Database.open(path, 'write');
    if (!database) return;
    database.execute(`PRAGMA busy_timeout = ${BUSY_WAIT_MS}`);
    if (takesLongToClear(path)) assertAlone(database);
    // Behind a reader, each attempt would add a whole copy of the database to its WAL.
    emptyWal(database);
    await assertRoom(database);
    rebuildFullTextIndexes(database);
    vacuum(database);
    emptyWal(database);
  },

  assertUsable: () => void requireSqlite(),
};

/** SQLite grants this lock only if no other connection has the WAL open. It is given back at once. */
function assertAlone(database: Database): void {
  database.tables();
  try {
    database.execute('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK');
  } catch (error) {
    if (!failedAs('busy', error)) throw error;
    const why = 'a database this large is cleared once the program that has it open has quit';
    throw new Error(`${why} (${database.file})`, { cause: error });
  }
  database.execute('PRAGMA locking_mode = NORMAL');
  database.tables();
}

function emptyWal(database: Database): void {
  if (database.all('PRAGMA wal_checkpoint(TRUNCATE)')[0]?.busy === 0) return;
  throw new Error(
    `the database is being read or written, so its WAL cannot be cleared yet (${database.file})`,
  );
}

/** A vacuum writes the database twice more. Filling the disk would harm the agent. */
async function assertRoom(database: Database): Promise<void> {
  const sql =
    'SELECT (page_count - freelist_count) * page_size AS bytes FROM pragma_page_count, pragma_freelist_count, pragma_page_size';
  const needed = 2 * Number(database.all(sql)[0]?.bytes);
  const { bavail, bsize } = await fs.statfs(dirname(database.file));
  if (bavail * bsize < needed)
    throw new Error(`clearing ${database.file} needs ${formatBytes(needed)} of free space`);
}

function rebuildFullTextIndexes(database: Database): void {
  const sql =
    "SELECT name, sql FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE%USING fts%'";
  for (const index of database.all(sql)) {
    const name = quoted(String(index.name));
    // FTS5's own `secure-delete` would raise the format of an index that is not ours.
    const command = /content\s*=\s*(''|"")/i.test(String(index.sql)) ? 'optimize' : 'rebuild';
    database.execute(`INSERT INTO ${name} (${name}) VALUES ('${command}')`);
  }
}

/** Its working copy goes beside the database, since the temp folder may be small. */
function vacuum(database: Database): void {
  const folder = dirname(database.file).replaceAll("'", "''");
  database.execute(`PRAGMA temp_store_directory = '${folder}'`);
  try {
    database.execute('VACUUM');
  } finally {
    // The setting holds for the whole process.
    database.execute("PRAGMA temp_store_directory = ''");
  }
}

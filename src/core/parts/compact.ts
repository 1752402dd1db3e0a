import { dirname } from 'node:path';
import type { PartOf } from '../../model/part';
import { fs } from '../../system/fs';
import { Database, quoted, requireSqlite } from '../../system/sqlite/database';
import { formatBytes } from '../../system/text';
import type { PartKind } from './kind';

/** Deleted rows stay readable in full-text indexes, free pages and the WAL until this has run. */
export const compact: PartKind<PartOf<'compact'>> = {
  action: 'is cleared of remnants at the purge',
  payloadFolder: 'records',
  opensPath: true,
  slow: true,

  async scrub(path) {
    using database = Database.open(path, 'write');
    if (!database) return;
    await assertRoom(database);
    const sql =
      "SELECT name, sql FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE%USING fts%'";
    for (const index of database.all(sql)) {
      const name = quoted(String(index.name));
      // FTS5's own `secure-delete` would raise the format of an index that is not ours.
      const command = /content\s*=\s*(''|"")/i.test(String(index.sql)) ? 'optimize' : 'rebuild';
      database.execute(`INSERT INTO ${name} (${name}) VALUES ('${command}')`);
    }
    database.execute('VACUUM');
    if (database.all('PRAGMA wal_checkpoint(TRUNCATE)')[0]?.busy !== 0) {
      throw new Error(`the database is being read, so its WAL cannot be cleared yet (${path})`);
    }
  },

  assertUsable: () => void requireSqlite(),
};

/** A vacuum writes the database twice more. Filling the disk would harm the agent. */
async function assertRoom(database: Database): Promise<void> {
  const sql =
    'SELECT (page_count - freelist_count) * page_size AS bytes FROM pragma_page_count, pragma_freelist_count, pragma_page_size';
  const needed = 2 * Number(database.all(sql)[0]?.bytes);
  const { bavail, bsize } = await fs.statfs(dirname(database.file));
  if (bavail * bsize < needed)
    throw new Error(`clearing ${database.file} needs ${formatBytes(needed)} of free space`);
}

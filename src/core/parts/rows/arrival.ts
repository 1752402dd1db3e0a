import * as z from 'zod/mini';
import type { Adaptation } from '../../../model/moving';
import { exists, PRIVATE_FILE, readJson, removeFile } from '../../../system/files';
import { fs } from '../../../system/fs';
import { Database } from '../../../system/sqlite/database';
import { frameOf } from '../frames';
import type { Placed } from '../kind';
import { BOOKKEEPING, rebuildDatabase } from './frame';
import { isKeyTaken } from './insert';
import { returnRows } from './return';
import { hasSavedRows } from './saved-rows';

// Rows from an archive, and the database that an archive describes. Neither is trusted.

const savedRows = z.array(z.object({ table: z.string(), row: z.record(z.string(), z.unknown()) }));
const frameSchema = z.object({
  statements: z.array(z.string()),
  userVersion: z.number(),
  isWal: z.boolean(),
  bookkeeping: savedRows,
  parents: savedRows,
});
const NO_FRAME = { statements: [], userVersion: 0, isWal: false, bookkeeping: [], parents: [] };

const TABLE_OR_INDEX = /^CREATE\s+(?:TABLE|(?:UNIQUE\s+)?INDEX)\s/i;
/** A number or a single word. Any other default could give a setting to every row that the agent adds. */
const HARMLESS_DEFAULT = /^(?:-?[\d.]+|true|false|null|'(?:[\w-]{0,24}|\[\]|\{\})')$/i;

/**
 * Gives saved rows the frame that they need here, and tries them out. Says false if they only index a
 * conversation and their database is not there yet. Throws if they could not be stored.
 */
export async function admitRows(
  item: Placed,
  archivedAt: string,
  { steps = [], isSharedRow }: Adaptation,
): Promise<boolean> {
  const { part, savedAt } = item;
  if (part.kind !== 'rows') return true;
  const isNew = !(await exists(part.path));
  if (isNew && !part.essential) return false;
  const stored = (await exists(frameOf(archivedAt)))
    ? await readJson(frameOf(archivedAt))
    : NO_FRAME;
  const { data: given } = z.safeParse(frameSchema, stored);
  if (!given?.parents.every(({ table, row }) => isSharedRow?.(table, row)))
    throw new Error('the rows that it shares with other sessions are damaged');
  const added = steps.flatMap((step) =>
    step.does === 'add-row' && step.path === part.path ? { table: step.table, row: step.row } : [],
  );
  const frame = { ...(isNew ? given : NO_FRAME), parents: [...added, ...given.parents] };
  const isPlain =
    frame.statements.every((each) => TABLE_OR_INDEX.test(each) && !/\bSELECT\b/i.test(each)) &&
    frame.bookkeeping.every(({ table }) => BOOKKEEPING.test(table));
  if (!isPlain) throw new Error('it describes a database that has more than tables and indexes');
  await fs.writeFile(frameOf(savedAt), JSON.stringify(frame), { mode: PRIVATE_FILE, flush: true });
  if (!isNew) return tryRows(part.path, item).then(() => true);

  const trial = `${archivedAt}.trial`;
  await rebuildDatabase({ savedAt, part: { ...part, path: trial } });
  assertNoSettings(trial);
  await tryRows(trial, item);
  await removeFile(trial);
  return true;
}

function assertNoSettings(file: string): void {
  using database = Database.open(file, 'write') as Database;
  for (const table of database.tables()) {
    const odd = database
      .all('SELECT * FROM pragma_table_xinfo(?)', table)
      .find(({ hidden, dflt_value }) => hidden !== 0 || !HARMLESS_DEFAULT.test(String(dflt_value)));
    if (odd)
      throw new Error(
        `it describes a database that fills in ${table}.${String(odd.name)} by itself`,
      );
  }
}

/** What fails here would fail in the restore, which nothing but a success ends. */
async function tryRows(file: string, item: Placed): Promise<void> {
  const { part, savedAt } = item;
  using database = Database.open(file, 'write');
  if (!database || part.kind !== 'rows') return;
  for (const { table } of part.essential ? part.tables : [])
    if (!database.has(table) && (await hasSavedRows(savedAt, table)))
      throw new Error(`the database here has no table ${table}`);
  const refuse = (_: unknown, lack: string): void => {
    if (part.essential && isKeyTaken(lack)) throw new Error(`here, ${lack}`);
  };
  await returnRows(database, [{ part, savedAt }], refuse, 'ROLLBACK');
}

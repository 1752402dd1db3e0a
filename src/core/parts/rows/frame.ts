import type { RowSelector } from '../../../model/part';
import { exists, PRIVATE_FILE, readJson } from '../../../system/files';
import { fs } from '../../../system/fs';
import { Database, IN_LIST, quoted } from '../../../system/sqlite/database';
import { createFromFrame, frameOf } from '../frames';
import type { Placed } from '../kind';
import { bindingOf, selectCells } from './cells';
import { clausesFor } from './clauses';
import type { SavedRow } from './saved-rows';

/** The tables in which an agent records which of its migrations have run. */
export const BOOKKEEPING = /migration|schema_version/i;

interface Schema {
  statements: string[];
  userVersion: number;
  isWal: boolean;
  bookkeeping: SavedRow[];
}

interface Frame extends Schema {
  /** Rows that the session's own refer to, such as its project's. */
  parents: SavedRow[];
}

/** Collects the frame of each session whose rows pass through `note`. */
export class FrameSaver {
  /** By `savedAt`, and then by the parent's table and column. */
  private readonly referred = new Map<string, Map<string, Set<unknown>>>();
  private readonly foreignKeys = new Map<string, { from: string; parent: string }[]>();

  constructor(private readonly database: Database) {}

  /** The session's own tables are `ownTables`. */
  note(savedAt: string, { table, row }: SavedRow, ownTables: readonly string[]): void {
    const referred = this.referred.get(savedAt) ?? new Map<string, Set<unknown>>();
    this.referred.set(savedAt, referred);
    for (const { from, parent } of this.foreignKeysOf(table, ownTables))
      referred.set(parent, (referred.get(parent) ?? new Set()).add(row[from]));
  }

  async finish(): Promise<void> {
    if (this.referred.size === 0) return;
    const schema = schemaOf(this.database);
    for (const [savedAt, referred] of this.referred) {
      const parents = [...referred].flatMap(([parent, values]) => {
        const [table, column] = JSON.parse(parent) as [string, string];
        const [sql, parameters] = [`${quoted(column)} ${IN_LIST}`, [JSON.stringify([...values])]];
        return rowsOf(this.database, { table, sql, parameters });
      });
      const frame: Frame = { ...schema, parents };
      await fs.writeFile(frameOf(savedAt), JSON.stringify(frame), { mode: PRIVATE_FILE });
    }
  }

  private foreignKeysOf(
    table: string,
    ownTables: readonly string[],
  ): { from: string; parent: string }[] {
    const keys =
      this.foreignKeys.get(table) ??
      this.database.all('SELECT * FROM pragma_foreign_key_list(?)', table).flatMap((key) => {
        const other = String(key.table);
        const to = key.to ?? this.database.columns(other).find((each) => each.key === 1)?.name;
        if (ownTables.includes(other) || !this.database.has(other, String(to))) return [];
        return { from: String(key.from), parent: JSON.stringify([other, to]) };
      });
    this.foreignKeys.set(table, keys);
    return keys;
  }
}

function schemaOf(database: Database): Schema {
  const sql = `SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite_%'
      AND tbl_name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
      ORDER BY type != 'table', rowid`;
  return {
    statements: database.all(sql).map((row) => String(row.sql)),
    userVersion: Number(database.all('PRAGMA user_version')[0]?.user_version),
    isWal: database.all('PRAGMA journal_mode')[0]?.journal_mode === 'wal',
    bookkeeping: database
      .tables()
      .filter((table) => BOOKKEEPING.test(table))
      .flatMap((table) => rowsOf(database, { table, sql: 'true', parameters: [] })),
  };
}

function rowsOf(database: Database, clause: Parameters<typeof selectCells>[1]): SavedRow[] {
  return [...selectCells(database, clause)].map((row) => ({ table: clause.table, row }));
}

/** For an archive: the frame of an item's database, with the `shared` rows as its only parents. */
export async function saveFrame(
  item: Placed,
  shared: readonly RowSelector[],
  savedAt: string,
): Promise<void> {
  using database = Database.open(item.part.path);
  const saved = database ? undefined : await readFrame(item);
  const wanted = shared.map((selector) => ({ owner: item, selector }));
  const frame = database
    ? {
        ...schemaOf(database),
        parents: clausesFor(database, wanted).flatMap((clause) => rowsOf(database, clause)),
      }
    : saved && {
        ...saved,
        parents: saved.parents.filter(({ table }) => shared.some((each) => each.table === table)),
      };
  if (frame) await fs.writeFile(frameOf(savedAt), JSON.stringify(frame), { mode: PRIVATE_FILE });
}

export async function parentsIn(item: Placed, table: string): Promise<SavedRow[]> {
  return (await parentsOf(item)).filter((each) => each.table === table);
}

async function readFrame({ savedAt }: Placed): Promise<Frame | undefined> {
  return (await readJson(frameOf(savedAt))) as Frame | undefined;
}

/** SQLite would apply the WAL of a lost database to the new one. */
export async function canRebuild(item: Placed): Promise<boolean> {
  const { path } = item.part;
  return (
    !(await exists(path)) && !(await exists(`${path}-wal`)) && (await exists(frameOf(item.savedAt)))
  );
}

/** Makes the missing database again, empty and at the version that it had. */
export async function rebuildDatabase(item: Placed): Promise<void> {
  const frame = await readFrame(item);
  if (!frame) return;
  await createFromFrame(item.part.path, async (draft) => {
    await fs.writeFile(draft, '', { mode: PRIVATE_FILE });
    using database = Database.open(draft, 'write') as Database;
    database.execute('PRAGMA journal_mode = OFF');
    for (const statement of frame.statements) {
      if (!/^CREATE\s/i.test(statement)) throw new Error(`${frameOf(item.savedAt)} is damaged`);
      database.connection.prepare(statement).run();
    }
    insertMissing(database, frame.bookkeeping);
    database.execute(`PRAGMA user_version = ${Math.trunc(frame.userVersion)}`);
    if (frame.isWal) database.execute('PRAGMA journal_mode = WAL');
  });
}

/** The rows that an item's own refer to. */
export async function parentsOf(item: Placed): Promise<SavedRow[]> {
  return (await readFrame(item))?.parents ?? [];
}

export function insertMissing(database: Database, rows: readonly SavedRow[]): void {
  for (const { table, row } of rows) {
    const names = database.columns(table).flatMap(({ name }) => (name in row ? name : []));
    if (names.length === 0) continue;
    const bindings = names.map((name) => bindingOf(row[name] ?? null));
    const places = bindings.map(({ placeholder }) => placeholder).join(', ');
    database.connection
      .prepare(
        `INSERT OR IGNORE INTO ${quoted(table)} (${names.map(quoted).join(', ')}) VALUES (${places})`,
      )
      .run(...bindings.map(({ value }) => value));
  }
}

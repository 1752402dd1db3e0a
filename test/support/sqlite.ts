import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync, type SQLInputValue } from 'node:sqlite';
import type { TestHome } from './home';

let keptOpen: Map<string, DatabaseSync> | undefined;

/** Makes `withDatabase` open each file once, for a builder that is called thousands of times. */
export function keepingDatabasesOpen<T>(work: () => T) {
  const databases = (keptOpen = new Map());
  try {
    return work();
  } finally {
    keptOpen = undefined;
    for (const database of databases.values()) database.close();
  }
}

export function withDatabase<T>(file: string, work: (database: DatabaseSync) => T): T {
  const kept = keptOpen?.get(file);
  if (kept) return work(kept);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const database = new DatabaseSync(file);
  if (keptOpen) {
    database.exec('PRAGMA synchronous = OFF');
    keptOpen.set(file, database);
    return work(database);
  }
  try {
    return work(database);
  } finally {
    database.close();
  }
}

export function insert(database: DatabaseSync, table: string, row: Record<string, SQLInputValue>) {
  const names = Object.keys(row).map((name) => `"${name}"`);
  database
    .prepare(`INSERT INTO "${table}" (${names}) VALUES (${names.map(() => '?')})`)
    .run(...Object.values(row));
}

/** Every table's rows as SQL literals, sorted. */
export function dump(file: string) {
  return withDatabase(file, (database) => {
    const names = (sql: string) =>
      database
        .prepare(sql)
        .all()
        .map(({ name }) => String(name));
    const tables = names(
      "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite_%'",
    );
    const rowsOf = (table: string) => {
      const cells = names(`SELECT name FROM pragma_table_info('${table}')`).map(
        (name) =>
          `quote("${name}") || iif(typeof("${name}") = 'text' AND length("${name}") < length(CAST("${name}" AS BLOB)), hex("${name}"), '')`,
      );
      return names(`SELECT ${cells.join(" || ',' || ")} AS name FROM "${table}"`).sort();
    };
    return Object.fromEntries(tables.sort().map((table) => [table, rowsOf(table)]));
  });
}

/** As `home.snapshot()`, with each database's rows in place of its bytes. */
export function snapshotWithRows(home: TestHome, ...skipped: string[]) {
  const files = Object.entries(home.snapshot(...skipped)).filter(
    ([name]) => !/-(wal|shm|journal)$/.test(name),
  );
  const isDatabase = (name: string) => /\.(db|sqlite|vscdb|vscdb\.backup)$/.test(name);
  return Object.fromEntries(
    files.map(([name, digest]) => [name, isDatabase(name) ? dump(home.path(name)) : digest]),
  );
}

import { isObject } from '../../system/json';
import { Database } from '../../system/sqlite/database';

/** Every text that a state file keeps for the chat's input boxes. Throws if one cannot be read. */
export function recalledTexts(file: string): Set<string> {
  using database = Database.open(file);
  const sql = `SELECT CAST(value AS TEXT) AS json FROM ItemTable WHERE key GLOB 'memento/interactive-session*'`;
  return new Set(
    (database?.all(sql) ?? []).flatMap(({ json }) => textsIn(JSON.parse(String(json)))),
  );
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

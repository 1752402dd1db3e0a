import type { PartOf } from '../../model/part';
import { JsonDocument } from '../../system/json-document';
import { discardDraft, replaceFile } from '../../system/rewrite';
import { Database, quoted } from '../../system/sqlite/database';
import { withAgentLock } from './agent-lock';
import type { PartScope } from './kind';

type Place = Pick<PartOf<'entries'>, 'path' | 'lock' | 'cell'>;
type Cell = NonNullable<Place['cell']>;
type Edit = (document: JsonDocument) => Promise<void>;

/** Edits the JSON in a file or in a database's cell, under its lock. Missing JSON is not edited. */
export function editDocument(place: Place, scope: PartScope, edit: Edit): Promise<void> {
  return place.cell ? editCell(place.path, place.cell, edit) : editFile(place, scope, edit);
}

async function editFile({ path, lock }: Place, { env }: PartScope, edit: Edit): Promise<void> {
  await discardDraft(path);
  await withAgentLock(path, lock, env, async (assertHeld) => {
    const document = await JsonDocument.read(path);
    if (!document) return;
    const before = document.bytes;
    await edit(document);
    assertHeld();
    if (!document.bytes.equals(before)) await replaceFile(path, document.bytes);
  });
}

/** The JSON in a file or in a database's cell, without taking a lock. */
export async function readDocument({ path, cell }: Place): Promise<JsonDocument | undefined> {
  if (!cell) return JsonDocument.read(path);
  using database = Database.open(path);
  const found = database?.has(cell.table, cell.column, cell.keyColumn) && readCell(database, cell);
  return found ? new JsonDocument(found.text) : undefined;
}

function readCell(
  database: Database,
  { table, column, keyColumn, key }: Cell,
): { text: string; isBlob: boolean } | undefined {
  const sql = `SELECT ${quoted(column)} AS value FROM ${quoted(table)} WHERE ${quoted(keyColumn)} = ?`;
  const value = database.all(sql, key)[0]?.value;
  if (value instanceof Uint8Array)
    return { text: Buffer.from(value).toString('utf8'), isBlob: true };
  return typeof value === 'string' ? { text: value, isBlob: false } : undefined;
}

async function editCell(path: string, cell: Cell, edit: Edit): Promise<void> {
  const { table, column, keyColumn, key } = cell;
  using database = Database.open(path, 'write');
  if (!database?.has(table, column, keyColumn)) return;
  await database.transaction(async () => {
    const before = readCell(database, cell);
    if (!before) return;
    const document = new JsonDocument(before.text);
    await edit(document);
    if (document.text === before.text) return;
    const update = database.connection.prepare(
      `UPDATE ${quoted(table)} SET ${quoted(column)} = ? WHERE ${quoted(keyColumn)} = ?`,
    );
    update.run(before.isBlob ? Buffer.from(document.text) : document.text, key);
  });
}

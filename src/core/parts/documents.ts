import type { PartOf } from '../../model/part';
import { JsonDocument } from '../../system/json-document';
import { discardDraft, replaceFile } from '../../system/rewrite';
import { Database, quoted } from '../../system/sqlite/database';
import { withAgentLock } from './agent-lock';
import type { PartScope } from './kind';

type Place = Pick<PartOf<'entries'>, 'path' | 'lock' | 'cell'>;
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
    const before = document.text;
    await edit(document);
    assertHeld();
    if (document.text !== before) await replaceFile(path, document.text);
  });
}

async function editCell(
  path: string,
  { table, column, keyColumn, key }: NonNullable<Place['cell']>,
  edit: Edit,
): Promise<void> {
  using database = Database.open(path, 'write');
  if (!database?.has(table, column, keyColumn)) return;
  const where = `WHERE ${quoted(keyColumn)} = ?`;
  await database.transaction(async () => {
    const value = database.all(
      `SELECT ${quoted(column)} AS value FROM ${quoted(table)} ${where}`,
      key,
    )[0]?.value;
    const before = value instanceof Uint8Array ? Buffer.from(value).toString('utf8') : value;
    if (typeof before !== 'string') return;
    const document = new JsonDocument(before);
    await edit(document);
    if (document.text === before) return;
    const update = database.connection.prepare(
      `UPDATE ${quoted(table)} SET ${quoted(column)} = ? ${where}`,
    );
    update.run(typeof value === 'string' ? document.text : Buffer.from(document.text), key);
  });
}

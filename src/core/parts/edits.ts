import { quoted, Database } from '../../system/sqlite/database';
import { appendLine } from './renewal';

/** A change in place that is whole or not there at all, and so needs no journal. */
export type Edit =
  /** A line at the end of a JSONL file. Unless `create` is set, the file must hold something. */
  | { kind: 'append'; path: string; line: string; create?: boolean }
  /** New values in the rows of a SQLite table that have these keys. */
  | {
      kind: 'update';
      path: string;
      table: string;
      set: Record<string, string | number>;
      where: Record<string, string>;
    };

export async function applyEdit(edit: Edit): Promise<void> {
  if (edit.kind === 'append') return appendLine(edit.path, edit.line, edit.create);
  using database = Database.open(edit.path, 'write');
  const equal = (values: object): string[] =>
    Object.keys(values).map((column) => `${quoted(column)} = ?`);
  const sql = `UPDATE ${quoted(edit.table)} SET ${equal(edit.set).join(', ')} WHERE ${equal(edit.where).join(' AND ')}`;
  await database?.transaction(async () =>
    database.connection.prepare(sql).run(...Object.values(edit.set), ...Object.values(edit.where)),
  );
}

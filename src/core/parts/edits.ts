import { applyEdits, modify } from 'jsonc-parser';
import type { Edit } from '../../model/part';
import { entryAt, PRIVATE_FILE } from '../../system/files';
import { fs } from '../../system/fs';
import { NEWLINE } from '../../system/lines';
import { readIfThere } from '../../system/presence';
import { replaceFile } from '../../system/rewrite';
import { readSettings } from '../../system/settings';
import { Database } from '../../system/sqlite/database';

export async function applyEdit(edit: Edit): Promise<void> {
  if (edit.kind === 'append') return appendLine(edit.path, edit.line, edit.create);
  using database = Database.open(edit.path, 'write');
  await database?.transaction(async () => database.update(edit.table, edit.set, edit.where));
}

/** Sets one member of an agent's settings, or removes it for `undefined`. All else keeps its bytes. */
export async function changeSetting(
  file: string,
  keys: readonly string[],
  value: unknown,
): Promise<void> {
  const settings = readSettings(file);
  if (settings.is === 'unknown') throw new Error(settings.reason);
  const [, mark = '', text = ''] = /^(\ufeff?)([^]*)$/.exec(readIfThere(file) ?? '') ?? [];
  const before = text.trim() === '' ? '{}\n' : text;
  const formattingOptions = { insertSpaces: !/^\t/m.test(before), tabSize: 2 };
  await replaceFile(
    file,
    mark + applyEdits(before, modify(before, [...keys], value, { formattingOptions })),
  );
}

export async function appendLine(file: string, line: string, create = false): Promise<void> {
  const stats = await entryAt(file);
  if (create && !stats?.size) return fs.appendFile(file, `${line}\n`, { mode: PRIVATE_FILE });
  if (!stats?.isFile() || stats.size === 0) return;
  await using handle = await fs.open(file, 'a+');
  const { buffer } = await handle.read(Buffer.alloc(1), 0, 1, stats.size - 1);
  await handle.writeFile(`${buffer[0] === NEWLINE ? '' : '\n'}${line}\n`);
  await handle.sync();
}

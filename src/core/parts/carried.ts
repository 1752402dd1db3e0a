import { dirname } from 'node:path';
import type { Adaptation } from '../../model/moving';
import type { Part, PartOf } from '../../model/part';
import { makeFolder } from '../../system/files';
import { isObject, parseJson } from '../../system/json';
import type { Cells } from './rows/cells';
import { readSavedRows, RowSaver, type SavedRow } from './rows/saved-rows';
import { loadRecords, saveRecords } from './saved-records';
import { orderOf, ownerLookup } from './selector';

// A session's saved rows, lines and entries on their way into an archive, or out of one.

export interface Sifting extends Pick<Adaptation, 'row' | 'record'> {
  /** Gets each that the part does not pick, which is then left out. It may throw. */
  onForeign?: (what: string) => void;
}

/** Saves at `to` what the part picks of the file `from`. If that is nothing, no file is made. */
export async function siftSaved(
  part: Part,
  from: string,
  to: string,
  sifting: Sifting = {},
): Promise<void> {
  await makeFolder(dirname(to));
  if (part.kind === 'rows') return siftRows(part, from, to, sifting);
  if (part.kind !== 'lines' && part.kind !== 'entries') return;
  const ownerOf = ownerLookup([part], ({ where }) => where);
  const [saved] = await loadRecords([from]);
  const records = (saved?.records ?? []).flatMap(({ text, encoding }, index) => {
    const found = parseJson(Buffer.from(text, encoding ?? 'utf8').toString('utf8'));
    if (!isObject(found) || !ownerOf(found)) {
      sifting.onForeign?.('a record of another session');
      return [];
    }
    // Spelled anew, so that one line cannot hold several.
    const json = JSON.stringify(sifting.record?.(found) ?? found);
    const place = { index, keptBefore: 0, order: orderOf(found, part.orderBy) };
    return { ...place, text: part.kind === 'lines' ? `${json}\n` : json };
  });
  if (records.length > 0) await saveRecords(to, { leftBehind: '', records });
}

async function siftRows(
  { tables }: PartOf<'rows'>,
  from: string,
  to: string,
  { row: adapt = (_table, row) => row, onForeign }: Sifting,
): Promise<void> {
  const isPicked = ({ table, row }: SavedRow): boolean =>
    tables.some(
      (selector) =>
        selector.table === table &&
        Object.entries(selector.where).every(([column, values]) =>
          values.some((value) => value === row[column]),
        ),
    );
  const saver = new RowSaver();
  for await (const saved of readSavedRows(from)) {
    const { table } = saved;
    if (!isPicked(saved)) {
      onForeign?.(`a row of the table ${table} that is not the session's`);
      continue;
    }
    const row = adapt(table, saved.row) as Cells | undefined;
    if (row) await saver.add(to, { table, row });
  }
  await saver.finish();
}

import { rewriteFile } from '../../../system/rewrite';
import { lineOf, readSavedRows } from '../rows/saved-rows';
import { loadRecords, saveRecords } from '../saved-records';
import { changedCells } from './in-rows';
import { changedText, fileOf, type TextPlace, type TextVisitor } from './visitor';

// A payload keeps records as text inside its own JSON, so each is taken out, changed and put back.

export async function overwriteSavedRecords<Place extends TextPlace>(
  place: Place,
  visitor: TextVisitor<Place>,
): Promise<void> {
  for (const saved of await loadRecords([fileOf(place)])) {
    const records = saved.records.map((each) => ({
      ...each,
      text: changedText(visitor, place, each.text, each.encoding),
    }));
    if (records.some(({ text }, index) => text !== saved.records[index]?.text))
      await saveRecords(fileOf(place), { ...saved, records });
  }
}

export async function overwriteSavedRows<Place extends TextPlace>(
  place: Place,
  visitor: TextVisitor<Place>,
): Promise<void> {
  const file = fileOf(place);
  let hasChanges = false;
  for await (const { row } of readSavedRows(file)) {
    if (Object.keys(changedCells(visitor, place, row)).length > 0) hasChanges = true;
  }
  if (!hasChanges) return;
  await rewriteFile(file, async ({ chunks, write }) => {
    for await (const { table, row } of readSavedRows(file, undefined, chunks))
      await write(
        Buffer.from(lineOf({ table, row: { ...row, ...changedCells(visitor, place, row) } })),
      );
  });
}

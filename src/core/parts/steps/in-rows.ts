import { batchesOf } from '../../../system/collections';
import { Database, equalities, quoted } from '../../../system/sqlite/database';
import { insertMissing } from '../rows/frame';
import type { Handler, StepOf, Taken } from './taken';

/** A running agent gets its turn between transactions. */
const UPDATES_PER_TRANSACTION = 100;

export const addRows: Handler<StepOf<'add-row'>> = async (group) => {
  using database = Database.open(group[0].step.path, 'write');
  await database?.transaction(async () =>
    insertMissing(
      database,
      group.map(({ step }) => step),
    ),
  );
};

export const update: Handler<StepOf<'update'>> = async (group) => {
  using database = Database.open(group[0].step.path, 'write');
  for (const batch of batchesOf(group, UPDATES_PER_TRANSACTION))
    await database?.transaction(async () => batch.forEach((each) => updateRow(database, each)));
};

function updateRow(database: Database, { step, undo }: Taken<StepOf<'update'>>): void {
  const { table, where } = step;
  const columns = Object.keys(step.set).filter((column) => database.has(table, column));
  if (columns.length === 0 || !database.has(table, ...Object.keys(where))) return;
  const picked = equalities(where).join(' AND ');
  const read = `SELECT ${columns.map(quoted).join(', ')} FROM ${quoted(table)} WHERE ${picked}`;
  const [former] = database.all(read, ...Object.values(where));
  if (former) undo.push({ ...step, set: former as typeof step.set });
  const set = Object.fromEntries(columns.map((column) => [column, step.set[column] ?? null]));
  database.update(table, set, where);
}

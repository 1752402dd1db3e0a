import type { PartOf } from '../../../model/part';
import { uniqueBy } from '../../../system/collections';
import { parseObject } from '../../../system/json';
import type { Postgres } from '../../../system/postgres';
import { quoted } from '../../../system/sqlite/database';
import type { Placed } from '../kind';
import { readSavedRows } from '../rows/saved-rows';

/** Inserts a session's saved rows, parents first. A column that is new since gets its default. */
export async function insertSession(
  database: Postgres,
  { part, savedAt, restoring, mayHaveStayed }: Placed<PartOf<'postgres'>>,
  now: Date,
): Promise<void> {
  const { main } = part;
  const renewal = restoring && main.renew ? { [main.renew]: now.toISOString() } : {};
  const tables: { table: string; column: string; slotColumns?: string[] }[] = [
    main,
    ...part.tables,
  ];
  for (const { table, column, slotColumns } of uniqueBy(tables, (each) => each.table)) {
    for await (const { row } of readSavedRows(savedAt, table)) {
      const fields = typeof row.json === 'string' ? parseObject(row.json) : undefined;
      if (!fields) throw new Error(`the saved rows in ${savedAt} are damaged`);
      const present = await database.columns(table);
      if (present.length === 0 && slotColumns) break;
      if (present.length === 0) throw new Error(`the database no longer has the table ${table}`);

      const name = quoted(table);
      const columns = present
        .filter((each) => Object.hasOwn(fields, each))
        .map(quoted)
        .join(', ');
      const source = `jsonb_populate_record(NULL::${name}, $1::jsonb || $2::jsonb) saved`;
      const parameters = [row.json, JSON.stringify(table === main.table ? renewal : {})];
      if (slotColumns) {
        const same = slotColumns.map((each) => `t.${quoted(each)} = saved.${quoted(each)}`);
        const isEmpty = [...same, `t.${quoted(column)} IS NULL`].join(' AND ');
        await database.query(
          `DELETE FROM ${name} t USING ${source} WHERE ${isEmpty}`,
          ...parameters,
        );
      }
      const ifTaken = slotColumns || mayHaveStayed ? ' ON CONFLICT DO NOTHING' : '';
      await database.query(
        `INSERT INTO ${name} (${columns}) SELECT ${columns} FROM ${source}${ifTaken}`,
        ...parameters,
      );
    }
  }
}

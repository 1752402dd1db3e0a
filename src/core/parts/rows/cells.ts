import { isUtf8 } from 'node:buffer';
import type { SQLInputValue } from 'node:sqlite';
import { quoted, rowsOf, type Database } from '../../../system/sqlite/database';
import type { Clause } from './clauses';

/** A value as JSON that loses nothing: not its type, a large integer's digits, or malformed text. */
export type Cell =
  | null
  | string
  | number
  | { integer: string }
  | { real: string }
  | { blob: string }
  | { text: string };

export type Cells = Record<string, Cell>;

/** Streams the rows that a clause picks. */
export function* selectCells(
  database: Database,
  { table, sql, parameters }: Pick<Clause<unknown>, 'table' | 'sql' | 'parameters'>,
): Generator<Cells> {
  const columns = database.columns(table).map(({ name }) => name);
  // Text is read as bytes, since the driver would cut it at a NUL and repair its UTF-8.
  const fields = columns
    .map(quoted)
    .map(
      (column, index) =>
        `typeof(${column}) AS t${index}, iif(typeof(${column}) = 'text', CAST(${column} AS BLOB), ${column}) AS v${index}`,
    );
  const statement = database.connection.prepare(
    `SELECT ${fields.join(', ')} FROM ${quoted(table)} WHERE ${sql}`,
  );
  statement.setReadBigInts(true);
  for (const row of rowsOf(statement, parameters)) {
    yield Object.fromEntries(
      columns.map((column, index) => [column, cellOf(row[`t${index}`], row[`v${index}`])]),
    );
  }
}

function cellOf(type: unknown, value: unknown): Cell {
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) ? Number(value) : { integer: String(value) };
  if (typeof value === 'number') return { real: String(value) };
  if (type === 'null') return null;
  const bytes = value instanceof Uint8Array ? Buffer.from(value) : Buffer.alloc(0);
  if (type === 'blob') return { blob: bytes.toString('base64') };
  return isUtf8(bytes) && !bytes.includes(0)
    ? bytes.toString('utf8')
    : { text: bytes.toString('base64') };
}

/** How a cell goes into a statement. */
export function bindingOf(cell: Cell): { placeholder: string; value: SQLInputValue } {
  const plain = (value: SQLInputValue): ReturnType<typeof bindingOf> => ({
    placeholder: '?',
    value,
  });
  if (cell === null || typeof cell === 'string') return plain(cell);
  if (typeof cell === 'number') return plain(BigInt(cell));
  if ('integer' in cell) return plain(BigInt(cell.integer));
  if ('real' in cell) return plain(Number(cell.real));
  if ('text' in cell)
    return { placeholder: 'CAST(? AS TEXT)', value: Buffer.from(cell.text, 'base64') };
  // The driver binds an empty buffer as NULL.
  return cell.blob === ''
    ? { placeholder: 'zeroblob(?)', value: 0n }
    : plain(Buffer.from(cell.blob, 'base64'));
}

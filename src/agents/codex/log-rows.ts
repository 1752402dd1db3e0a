import type { RowSelector } from '../../model/part';
import { groupBy, unique } from '../../system/collections';
import { IN_LIST, type Database } from '../../system/sqlite/database';
import { uuidsIn } from '../kit/ids';

// The rows that Codex never shows, which only a purge removes. Each function reads once for a whole
// batch, and returns a function that gives the selectors for one session's ids.

export type RowFinder = (ids: string[]) => RowSelector[];

interface LogRow {
  id: number;
  process: string | null;
}

/**
 * A thread's log rows, and those without a thread that name it or come from a process that served
 * it: the terminal interface logs replies without saying whose they are.
 */
export function logRowFinder(database: Database, batch: readonly string[]): RowFinder {
  if (!database.has('logs', 'thread_id')) return () => [];
  const threadless = database.has('logs', 'id', 'process_uuid')
    ? threadlessRows(database, batch)
    : undefined;
  return (ids) => {
    const own: RowSelector = { table: 'logs', where: { thread_id: ids } };
    const rows = unique(ids.flatMap((id) => threadless?.(id) ?? []));
    // With the process too, a retry cannot hit the rows of a database that was made anew.
    const where = {
      id: rows.map(({ id }) => id),
      process_uuid: unique(rows.map(({ process }) => process)),
    };
    return rows.length > 0 ? [own, { table: 'logs', where }] : [own];
  };
}

function threadlessRows(database: Database, batch: readonly string[]): (id: string) => LogRow[] {
  const served = database.all(
    `SELECT DISTINCT thread_id, process_uuid FROM logs WHERE thread_id ${IN_LIST} AND process_uuid IS NOT NULL`,
    batch,
  );
  const processesOf = groupBy(served, (row) => row.thread_id);
  /** By the process that wrote them, and by each thread that they name. */
  const found = new Map<unknown, LogRow[]>(
    [...batch, ...served.map((row) => row.process_uuid)].map((key) => [key, []]),
  );
  const body = ['feedback_log_body', 'message'].find((column) => database.has('logs', column));
  const sql = `SELECT id, process_uuid, ${body ?? "''"} AS body FROM logs WHERE thread_id IS NULL`;
  for (const { id, process_uuid: process, body: text } of database.rows(sql)) {
    const row = { id: Number(id), process: typeof process === 'string' ? process : null };
    for (const key of [process, ...uuidsIn(String(text))]) found.get(key)?.push(row);
  }
  return (id) =>
    [id, ...(processesOf.get(id) ?? []).map((row) => row.process_uuid)].flatMap(
      (key) => found.get(key) ?? [],
    );
}

/**
 * `facts` name their turn by a row number that SQLite hands out again, so a restore could not put
 * them back safely. They stay until the purge, with their turns.
 */
export function turnRowFinder(database: Database, batch: readonly string[]): RowFinder {
  if (!database.has('turns', 'id', 'rollout')) return () => [];
  const sql = `SELECT rollout, turn, item_id FROM turns JOIN facts ON turn = turns.id WHERE rollout ${IN_LIST}`;
  const all = database.has('facts', 'turn', 'item_id') ? database.all(sql, batch) : [];
  const byRollout = groupBy(all, (row) => row.rollout);
  return (ids) => {
    const turns: RowSelector = { table: 'turns', where: { rollout: ids } };
    const facts = ids.flatMap((id) => byRollout.get(id) ?? []);
    const where = {
      turn: unique(facts.map(({ turn }) => Number(turn))),
      item_id: unique(facts.map(({ item_id: item }) => (typeof item === 'string' ? item : null))),
    };
    return facts.length > 0 ? [turns, { table: 'facts', where }] : [turns];
  };
}

import type { RowSelector } from '../../model/part';
import type { TrashedSession } from '../../model/session';
import { codeOf } from '../../system/errors';
import { sha256 } from '../../system/files';
import { isObject, parseJson, textAt, type JsonObject } from '../../system/json';
import { Database } from '../../system/sqlite/database';
import type { Purge, Purged } from '../kit/description';
import type { OpenCodeSession } from './session';

// OpenCode 2 stores each attachment and each instruction once, under its hash. Those rows stay in the
// database while a session is in the trash, and go at the purge of the last one that uses them.

const HASH = /[0-9a-f]{64}/g;
const KEPT = 'so its attachments and instructions were kept.';

interface SharedTable {
  table: string;
  /** The table of a session's rows that has the hashes. */
  usedIn: string;
  columns: string[];
}

const ATTACHMENTS: SharedTable = { table: 'blob', usedIn: 'blob_ref', columns: ['hash'] };
const INSTRUCTIONS: SharedTable = {
  table: 'instruction_blob',
  usedIn: 'instruction_state',
  columns: ['initial_values', 'current_values'],
};

function hashesIn(row: Record<string, unknown>, { columns }: SharedTable): string[] {
  return columns.flatMap((column) => String(row[column]).match(HASH) ?? []);
}

async function savedHashes(
  session: TrashedSession,
  file: string,
  shared: SharedTable,
): Promise<Set<string>> {
  const hashes = new Set<string>();
  if (!session.tablesOf(file).includes('session_v2')) return hashes;
  for await (const row of session.savedRows(file, shared.usedIn))
    for (const hash of hashesIn(row, shared)) hashes.add(hash);
  return hashes;
}

/** Whether the database has lost an instruction of a session in the trash, which then cannot go on. */
export async function lacksInstructions(
  database: Database,
  session: TrashedSession,
): Promise<boolean> {
  const shared = INSTRUCTIONS;
  const hashes = await savedHashes(session, database.file, shared);
  // One from an archive brings them along.
  for await (const { hash } of session.savedRows(database.file, shared.table))
    hashes.delete(String(hash));
  const sql = `SELECT 1 FROM ${shared.table} WHERE hash = ?`;
  return [...hashes].some(
    (hash) => !database.has(shared.table, 'hash') || database.all(sql, hash).length === 0,
  );
}

export async function sharedRowsOf(session: TrashedSession, file: string): Promise<RowSelector[]> {
  const selectors: RowSelector[] = [];
  for (const shared of [ATTACHMENTS, INSTRUCTIONS]) {
    const hash = [...(await savedHashes(session, file, shared))];
    selectors.push({ table: shared.table, where: { hash } });
  }
  return selectors;
}

/** Other sessions will take it for the content that has its hash, so it must be that. */
export function isSoundSharedRow(table: string, row: JsonObject): boolean {
  if (table === ATTACHMENTS.table)
    return sha256(Buffer.from(textAt(row, 'data', 'blob') ?? '', 'base64')) === row.hash;
  const inOrder = (_key: string, value: unknown): unknown =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)))
      : value;
  const text = textAt(row, 'value') ?? 'null';
  const spellings = [text, JSON.stringify(parseJson(text), inOrder) ?? text];
  return table === INSTRUCTIONS.table && spellings.some((each) => sha256(each) === row.hash);
}

/** Removes the rows that no surviving session uses, live or in the trash. */
export async function unusedSharedRows(file: string, purge: Purge<OpenCodeSession>): Promise<void> {
  for (const shared of [ATTACHMENTS, INSTRUCTIONS]) {
    const own = new Map<Purged, Set<string>>();
    for (const session of purge.purged) {
      const hashes = await unlessDamaged(savedHashes(session, file, shared));
      if (!hashes) session.leave(file, `Its saved rows are damaged, ${KEPT}`);
      else if (hashes.size > 0) own.set(session, hashes);
    }
    if (own.size === 0) continue;
    const used = (await purge.isTrashKnown())
      ? await hashesInUse(file, shared, await purge.trashed())
      : undefined;
    for (const [session, hashes] of own) {
      const unused = [...hashes].filter((hash) => !used?.has(hash));
      if (unused.length === 0) continue;
      if (used) session.remove({ kind: 'rows', path: file, tables: [selectorOf(shared, unused)] });
      else session.leave(file, `Another session in the trash cannot be read, ${KEPT}`);
    }
  }
}

/** Damage lasts, and must not hold up a purge. What the system refused to read is tried again. */
function unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    if (codeOf(error)) throw error;
    return undefined;
  });
}

/** The removal may be retried later, when a new session has begun to use the same content. */
function selectorOf({ table, usedIn, columns }: SharedTable, hash: string[]): RowSelector {
  return { table, where: { hash }, unlessIn: columns.map((column) => ({ table: usedIn, column })) };
}

/** `undefined` if a payload is too damaged to tell. */
async function hashesInUse(
  file: string,
  shared: SharedTable,
  trashed: readonly TrashedSession[],
): Promise<Set<string> | undefined> {
  const used = new Set<string>();
  for (const other of trashed) {
    const hashes = await unlessDamaged(savedHashes(other, file, shared));
    if (!hashes) return undefined;
    for (const hash of hashes) used.add(hash);
  }
  using database = Database.open(file);
  const sql = `SELECT ${shared.columns.join(', ')} FROM ${shared.usedIn}`;
  for (const row of database?.has(shared.table) ? database.rows(sql) : [])
    for (const hash of hashesIn(row, shared)) used.add(hash);
  return used;
}

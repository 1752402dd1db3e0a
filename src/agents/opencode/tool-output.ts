import path from 'node:path';
import { readChunks } from '../../system/lines';
import { IN_LIST } from '../../system/sqlite/database';
import { sharedFile } from '../kit/footprints';
import { partsInFiles, type ToolCall } from './conversation';
import { filesSeenIn, foldersSeenIn } from './folders';
import { databasesOf, type OpenCodeStore } from './places';
import type { PurgedFamily } from './purged';
import { openSeen } from './schema';
import { idsByDatabase, type OpenCodeSession } from './session';
import { SESSION_COLUMNS, type SessionTable } from './tables';

/** Of a file in `tool-output/` or, without its extension, in OpenCode 2's `shell/<project>/`. */
const OUTPUT_NAME = /tool_[0-9A-Za-z]+|sh_[0-9A-Za-z]{26}/g;
/** Inside a tool's own output these quotes would be escaped, so a mere mention does not match. */
const OUTPUT_FIELD = /"(?:outputPaths?|shellID)":(?:"(?:[^"\\]|\\.)*"|\[[^\]]*\])/g;
/** OpenCode 2 names a file only in these words, in a tool's result. */
const OUTPUT_NOTICE =
  /(?:; full output saved to|Output is streaming to:) [^"]{1,1000}?[\\/](?:tool|sh)_[0-9A-Za-z]{26}/g;
/** One of these stands in whatever the two above match. */
const MARKERS = ['"outputPath', '"shellID"', '; full output saved to', 'Output is streaming to:'];
/** The columns that may name a file. After a revert in 1.x, only the event log still does. */
const NAMING_COLUMNS: [SessionTable, string][] = [
  ['part', 'data'],
  ['session_message', 'data'],
  ['session_part', 'data'],
  ['session_inbox', 'payload'],
  ['job', 'recovery'],
  ['event', 'data'],
];
/** An id keeps only this many milliseconds of its time of creation. */
const ID_PERIOD_MS = 2 ** 36;

function outputFiles({ folder }: OpenCodeStore): Promise<string[]> {
  return filesSeenIn(path.join(folder, 'tool-output'));
}

export async function shellFiles({ folder }: OpenCodeStore): Promise<string[]> {
  const projects = await foldersSeenIn(path.join(folder, 'shell'));
  return (await Promise.all(projects.map((project) => filesSeenIn(project)))).flat();
}

export function nameOf(file: string): string {
  return path.basename(file, '.out');
}

export async function outputsByName(store: OpenCodeStore): Promise<Map<string, string>> {
  const files = [...(await outputFiles(store)), ...(await shellFiles(store))];
  return new Map(files.map((file) => [nameOf(file), file]));
}

export function mayNameOutput(bytes: Buffer): boolean {
  return MARKERS.some((marker) => bytes.includes(marker));
}

function namesSavedBy(json: string): string[] {
  const namings = [...(json.match(OUTPUT_FIELD) ?? []), ...(json.match(OUTPUT_NOTICE) ?? [])];
  return namings.flatMap((naming) => naming.match(OUTPUT_NAME) ?? []);
}

export function namesSavedByPart(part: unknown): string[] {
  return namesSavedBy(JSON.stringify(part ?? null));
}

function holdsAny(column: string, texts: readonly string[]): string {
  return `(${texts.map((text) => `instr(${column}, '${text}')`).join(' OR ')})`;
}

/** The files in which each of these sessions' tool calls saved their output. */
export async function outputsBySession(
  store: OpenCodeStore,
  sessions: readonly OpenCodeSession[],
): Promise<Map<string, Set<string>>> {
  const found = new Map<string, Set<string>>();
  const files = await outputsByName(store);
  if (files.size === 0) return found;
  const add = (id: string, json: string): void => {
    for (const file of namesSavedBy(json).flatMap((name) => files.get(name) ?? []))
      found.set(id, (found.get(id) ?? new Set<string>()).add(file));
  };
  for (const [file, ids] of idsByDatabase(sessions)) {
    using database = openSeen(file);
    for (const [table, text] of NAMING_COLUMNS) {
      const column = SESSION_COLUMNS[table];
      if (!database.has(table, column, text)) continue;
      const sql = `SELECT ${column} AS id, ${text} AS data FROM ${table} WHERE ${column} ${IN_LIST} AND ${holdsAny(text, MARKERS)}`;
      for (const { id, data } of database.rows(sql, ids)) add(String(id), String(data));
    }
  }
  for (const { sessionId, infoFiles } of sessions) {
    for (const file of infoFiles)
      for await (const { part } of partsInFiles(file)) add(sessionId, JSON.stringify(part ?? null));
  }
  return found;
}

/** Any mention counts. It asks the databases themselves, so one that cannot be read spares all. */
export async function outputsInUse(
  stores: readonly OpenCodeStore[],
  blobs: readonly string[],
  live: readonly OpenCodeSession[],
): Promise<Set<string>> {
  const mentioned = new Set<string>();
  const add = (text: string): void =>
    text.match(OUTPUT_NAME)?.forEach((name) => mentioned.add(name));
  for (const store of stores) {
    for (const file of await databasesOf(store)) {
      using database = openSeen(file);
      for (const [table, text] of NAMING_COLUMNS) {
        if (table === 'event' || !database.has(table, text)) continue;
        const sql = `SELECT ${text} AS data FROM ${table} WHERE ${holdsAny(text, ['tool-output', 'sh_'])}`;
        for (const { data } of database.rows(sql)) add(String(data));
      }
    }
  }
  // Raw, since a part that is damaged may still name a file.
  const addRaw = (bytes: Buffer): boolean => (add(bytes.toString('latin1')), false);
  for (const { mainRows, location } of live) {
    if (mainRows.length > 0) continue;
    for await (const { part } of partsInFiles(location, undefined, addRaw))
      add(JSON.stringify(part ?? null));
  }
  return new Set(blobs.filter((blob) => mentioned.has(nameOf(blob))));
}

/**
 * The shell tool of 1.x can save one output twice and record only the second file. A file made during one
 * of the session's calls is its own if it repeats such an output; otherwise it can only be named.
 */
export async function unnamedOutput(
  store: OpenCodeStore,
  sessions: readonly PurgedFamily[],
): Promise<void> {
  const files = (await outputFiles(store)).map((file) => ({ file, time: timeInName(file) }));
  for (const session of sessions) {
    const { calls, sharedFiles: named } = session;
    for (const { file, time } of files) {
      const during = calls.filter((call) => isDuring(time, call));
      if (during.length === 0 || named.includes(file)) continue;
      const originals = named.filter((original) =>
        during.some((call) => isDuring(timeInName(original), call)),
      );
      let isCopy = false;
      for (const original of originals)
        isCopy ||= await beginsWith(session.locate(original) ?? original, file);
      if (isCopy) session.remove(sharedFile(file));
      else session.leave(file, 'Tool output that was saved while one of its tools ran.');
    }
  }
}

export function timeInName(file: string): number {
  return Number.parseInt(/^(?:tool|sh)_([0-9a-f]{9})/.exec(path.basename(file))?.[1] ?? '', 16);
}

export function isDuring(timeInPeriod: number, { start, end }: ToolCall): boolean {
  return (timeInPeriod - (start % ID_PERIOD_MS) + ID_PERIOD_MS) % ID_PERIOD_MS <= end - start;
}

async function beginsWith(whole: string, start: string): Promise<boolean> {
  const chunks = readChunks(whole);
  let matched = false;
  try {
    for await (const chunk of readChunks(start)) {
      const next = await chunks.next();
      if (next.done || !next.value.subarray(0, chunk.length).equals(chunk)) return false;
      matched = true;
    }
    return matched;
  } finally {
    await chunks.return(undefined);
  }
}

import path from 'node:path';
import { filesIn } from '../../system/files';
import { readChunks } from '../../system/lines';
import { Database, IN_LIST } from '../../system/sqlite/database';
import { sharedFile } from '../kit/footprints';
import { partsInFiles, type ToolCall } from './conversation';
import { databasesOf, type OpenCodeStore } from './places';
import type { PurgedFamily } from './purged';
import { idsByDatabase, type OpenCodeSession } from './session';
import { SESSION_COLUMNS } from './tables';

const OUTPUT_NAME = /tool_[0-9A-Za-z]+/g;
/** Inside a tool's own output these quotes would be escaped, so a mere mention does not match. */
const OUTPUT_FIELD = /"outputPaths?":(?:"(?:[^"\\]|\\.)*"|\[[^\]]*\])/g;
/** An id keeps only this many milliseconds of its time of creation. */
const ID_PERIOD_MS = 2 ** 36;

function outputFiles({ folder }: OpenCodeStore): Promise<string[]> {
  return filesIn(path.join(folder, 'tool-output'));
}

export async function outputsByName(store: OpenCodeStore): Promise<Map<string, string>> {
  return new Map((await outputFiles(store)).map((file) => [path.basename(file), file]));
}

export function namesSavedBy(json: string): string[] {
  return (json.match(OUTPUT_FIELD) ?? []).flatMap((field) => field.match(OUTPUT_NAME) ?? []);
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
    using database = Database.open(file);
    // After a revert, only the event log still names the output.
    for (const table of ['part', 'session_message', 'event'] as const) {
      const column = SESSION_COLUMNS[table];
      if (!database?.has(table, column, 'data')) continue;
      const sql = `SELECT ${column} AS id, data FROM ${table} WHERE ${column} ${IN_LIST} AND instr(data, '"outputPath')`;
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
      using database = Database.open(file);
      for (const table of ['part', 'session_message']) {
        if (!database?.has(table, 'data')) continue;
        const sql = `SELECT data FROM ${table} WHERE instr(data, 'tool-output')`;
        for (const { data } of database.rows(sql)) add(String(data));
      }
    }
  }
  for (const { databases, location } of live) {
    if (databases.length > 0) continue;
    for await (const { part } of partsInFiles(location)) add(JSON.stringify(part ?? null));
  }
  return new Set(blobs.filter((blob) => mentioned.has(path.basename(blob))));
}

/**
 * The shell tool can save one output twice and record only the second file. A file made during one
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

function timeInName(file: string): number {
  return Number.parseInt(/^tool_([0-9a-f]{9})/.exec(path.basename(file))?.[1] ?? '', 16);
}

function isDuring(timeInPeriod: number, { start, end }: ToolCall): boolean {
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

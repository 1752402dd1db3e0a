import path from 'node:path';
import type { TrashedSession } from '../../model/session';
import { unique } from '../../system/collections';
import { entryAt, sha256 } from '../../system/files';
import { textAt } from '../../system/json';
import { valueOf } from '../../system/look';
import { lookAtPath } from '../../system/presence';
import { lookForOtherSessionTables } from '../../system/sqlite/session-tables';
import { wordsIn } from '../../system/words';
import type { Purge, Purged, SessionIn, TraceRule } from './description';
import { holdsMoreThan } from './side-places';

// The rules that several agents need.

export const ANY_NAME = /^/;

/** Those of the sessions of which a file holds one of `wordsOf`: by default, its id. */
export async function mentionedIn<P extends Purged>(
  file: string,
  purged: readonly P[],
  wordsOf = (session: P): string[] => [session.sessionId],
): Promise<P[]> {
  const found = await wordsIn(file, unique(purged.flatMap(wordsOf)));
  return purged.filter((session) => wordsOf(session).some((word) => found.has(word)));
}

/** For a file that is not ours to change: names it if it holds a session's id. */
export function leaveIfMentioned(
  purged: readonly Purged[],
  why: string,
  wordsOf?: (session: Purged) => string[],
): TraceRule[1] {
  return async (file) => {
    for (const session of await mentionedIn(file, purged, wordsOf)) session.leave(file, why);
  };
}

/** As `leaveIfMentioned`, for a file that has the id in its name. */
export function leaveIfNamedAfter(purged: readonly Purged[], why: string): TraceRule[1] {
  return (file) => {
    for (const session of purged)
      if (path.basename(file).includes(session.sessionId)) session.leave(file, why);
  };
}

/** For a place whose text has no ids, and is not ours to change: names it unless it is empty. */
export function leaveUnlessEmpty(purged: readonly Purged[], why: string): TraceRule[1] {
  return async (place) => {
    if (await holdsMoreThan(place)) for (const session of purged) session.leave(place, why);
  };
}

/** Removes the lines of a shared JSONL file that have a session's id in this field. */
export function removeOwnLines(purged: readonly Purged[], field: string): TraceRule[1] {
  return async (file) => {
    for (const session of await mentionedIn(file, purged))
      session.remove({ kind: 'lines', path: file, where: { [field]: [session.sessionId] } });
  };
}

/** Names a database in which a table that we do not know holds a session's id. */
export function otherTablesRule(
  purged: readonly Purged[],
  database: string,
  knownTables: readonly string[],
): TraceRule {
  const search = async (): Promise<void> => {
    // The whole batch first, since such tables seldom hold any of it.
    const all = purged.flatMap(({ ids }) => ids);
    if ((await lookForOtherSessionTables(database, knownTables, all)).is === 'no') return;
    for (const session of purged) {
      const tables = await lookForOtherSessionTables(database, knownTables, session.ids);
      if (tables.is === 'no') continue;
      const why = `It has rows of the session in tables that are not known, which were not touched: ${valueOf(tables).join(', ')}.`;
      session.leave(database, why);
    }
  };
  return [database, search];
}

/** A subagent's task and answer stand in its parent too. Names the one of the two that survives. */
export function subagentRule<S extends SessionIn>(
  purge: Purge<S>,
  parentOf: (session: TrashedSession) => Promise<string | undefined>,
): TraceRule {
  // One damaged payload must not hide the others' parents.
  const parentIn = async (session: TrashedSession): Promise<string> =>
    (await parentOf(session).catch(() => undefined)) ?? '';
  const search = async (): Promise<void> => {
    const places = new Map(purge.live.map(({ sessionId, location }) => [sessionId, location]));
    const owners = new Map(purge.purged.flatMap((each) => each.ids.map((id) => [id, each])));
    for (const other of await purge.trashed()) {
      const place = other.locate(other.location) ?? other.location;
      // Leftovers have the id, but no conversation.
      if ((await lookAtPath(place)).is === 'no') continue;
      for (const id of [other.sessionId, ...other.subagents])
        if (!places.has(id)) places.set(id, place);
      const why = `Its subagent ${other.sessionId} was deleted on its own. Purge that from the trash too.`;
      owners.get(await parentIn(other))?.leave(place, why);
    }
    for (const session of purge.purged) {
      const parentId = await parentIn(session);
      const place = places.get(parentId);
      const why = `Its parent ${parentId} holds the task that it was given, and its answer.`;
      if (place) session.leave(place, why);
    }
  };
  return [purge.store.folder, search];
}

/**
 * For a prompt history that carries no session ids. Returns the digests, for a `#field` selector, of
 * the prompts that only this session typed, and names the history if it must keep others of them.
 */
export function claimPrompts(
  session: Purged,
  history: string,
  typed: Iterable<string>,
  typedByOthers: ReadonlySet<string>,
  isInHistory: (prompt: string) => boolean = () => true,
): string[] {
  const prompts = unique(typed);
  if (prompts.some((prompt) => typedByOthers.has(prompt) && isInHistory(prompt)))
    session.leave(history, 'It keeps the prompts that another session typed too.');
  return prompts.filter((prompt) => !typedByOthers.has(prompt)).map(sha256);
}

/** Parses the trashed copy of a file, if the trash has one and it is a regular file. */
export async function readSaved<T>(
  file: string | undefined,
  read: (file: string, size: number) => T | Promise<T>,
): Promise<T | undefined> {
  const stats = file === undefined ? undefined : await entryAt(file);
  return file !== undefined && stats?.isFile() ? read(file, stats.size) : undefined;
}

/** The texts in a column of the rows that a delete took. */
export async function savedTexts(
  session: TrashedSession,
  database: string,
  table: string,
  column: string,
): Promise<string[]> {
  const texts: string[] = [];
  for await (const row of session.savedRows(database, table)) {
    const text = textAt(row, column);
    if (text) texts.push(text);
  }
  return texts;
}

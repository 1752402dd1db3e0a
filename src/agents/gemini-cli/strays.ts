import path from 'node:path';
import type { Stray } from '../../core/agent';
import { groupBy, memoize, sum, unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { timeAt } from '../../system/json';
import { wordsIn } from '../../system/lines';
import { isBrokenLink } from '../broken-link';
import { strayOf } from '../strays';
import { hasSent, readActivity, SENDING_MS } from './activity';
import { footprintsOf } from './footprint';
import type { GeminiSession } from './list';
import { chatsOf, folderOf, shortIdOf } from './places';
import { findProjects, projectFolders, type Project } from './projects';
import { readPromptLog, type LoggedPrompt } from './prompt-log';
import { indexFolder, sideFileFinder } from './side-files';
import { usageOf } from './usage';

/** A folder with any other name may be one of the project's own. */
const SESSION_ID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** A session as it would be listed if it had a transcript. */
type Absent = GeminiSession & { typed: LoggedPrompt[]; hasFiles: boolean };

/** Gemini's delete and its sweep leave the prompt log as it is. Older releases left side files too. */
export async function straysOf(
  machine: Machine,
  stores: readonly string[],
  live: readonly GeminiSession[],
): Promise<Stray[]> {
  const absent = await absentSessions(stores, live);
  const inUse = await usageOf(machine, absent);
  const closed = absent.filter((session) => !inUse.has(session));
  const gone: Absent[] = [];
  for (const [{ folders }, own] of groupBy(closed, ({ project }) => project)) {
    const neighbours = live.filter(({ location }) => folders.includes(folderOf(location)));
    gone.push(...(await unclaimed(own, neighbours)));
  }
  const footprints = await footprintsOf(gone, live);
  const strays: Stray[] = [];
  for (const [index, session] of gone.entries()) {
    const { parts = [], subagents } = footprints[index] ?? {};
    strays.push(await strayOf('leftover', session, { parts, subagents }));
  }
  return strays;
}

async function absentSessions(
  stores: readonly string[],
  live: readonly GeminiSession[],
): Promise<Absent[]> {
  const copiesIn = groupBy(
    live.flatMap(({ copies }) => copies),
    ({ file }) => folderOf(file),
  );
  const hashesIn = (folder: string): string[] =>
    (copiesIn.get(folder) ?? []).flatMap(({ facts }) => facts.projectHash ?? []);
  const named: Absent[] = [];
  for (const store of stores) {
    for (const project of await findProjects(store, await projectFolders(store), hashesIn)) {
      // A damaged transcript has only the start of its id, in its name.
      const copies = project.folders.flatMap((folder) => copiesIn.get(folder) ?? []);
      const shortIds = new Set(copies.map(({ file }) => shortIdOf(file)));
      for (const session of await sessionsNamedIn(store, project))
        if (!shortIds.has(session.sessionId.slice(0, 8))) named.push(session);
    }
  }
  if (named.length === 0) return [];
  const taken = new Set(live.map(({ sessionId }) => sessionId));
  const sideFilesOf = sideFileFinder(live);
  for (const session of [...live, ...named])
    for (const id of (await sideFilesOf(session)).subagents) taken.add(id);
  return named.filter(({ sessionId }) => !taken.has(sessionId));
}

/** One for each id that the project's prompt logs or side files name. */
async function sessionsNamedIn(store: string, project: Project): Promise<Absent[]> {
  const { cwd, folders } = project;
  if ((await Promise.all(folders.map(chatsOf).map(isBrokenLink))).includes(true)) return [];
  const logs = await Promise.all(folders.map(readPromptLog));
  const prompts = groupBy(
    logs.flatMap((log) => log ?? []),
    ({ sessionId }) => sessionId,
  );
  const indexes = await Promise.all(folders.map(indexFolder));
  const owners = new Set(indexes.flatMap((index) => [...index.keys()]));
  return unique([...prompts.keys(), ...owners])
    .filter((id): id is string => id !== undefined && SESSION_ID.test(id))
    .map((sessionId) => {
      const typed = prompts.get(sessionId) ?? [];
      return {
        sessionId,
        title: typed[0]?.message,
        cwd,
        updatedAt: timeAt(typed.at(-1), 'timestamp') ?? 0,
        bytes: sum(typed.map((entry) => JSON.stringify(entry).length)),
        location: path.join(chatsOf(folders[0] as string), `session-${sessionId}.jsonl`),
        projectNames: folders.map((folder) => path.basename(folder)),
        store,
        project,
        copies: [],
        typed,
        hasFiles: owners.has(sessionId),
      };
    });
}

/**
 * After `/clear` or `/resume`, Gemini goes on using the id that it was started with, whose own
 * transcript it soon sweeps. So that id may hold the prompts or the files of a live session.
 */
async function unclaimed(
  absent: readonly Absent[],
  neighbours: readonly GeminiSession[],
): Promise<Absent[]> {
  const claimed = new Set<string>();
  const owners = absent.filter(({ hasFiles }) => hasFiles).map(({ sessionId }) => sessionId);
  for (const { file } of neighbours.flatMap(({ copies }) => copies))
    for (const id of await wordsIn(file, owners)) claimed.add(id);

  const activityOf = memoize(({ copies }: GeminiSession) =>
    readActivity(copies.map(({ file }) => ({ name: file, file }))),
  );
  const spans = neighbours.map((session) => ({
    session,
    from: Math.min(...session.copies.map(({ facts }) => facts.startedAt ?? 0)) - SENDING_MS,
    to:
      Math.max(...session.copies.map(({ facts }) => facts.lastMessageAt ?? Infinity)) + SENDING_MS,
  }));
  for (const logged of absent.flatMap(({ typed }) => typed)) {
    const time = Date.parse(logged.timestamp);
    for (const { session, from, to } of spans) {
      if (time >= from && time <= to && hasSent(await activityOf(session), logged))
        claimed.add(logged.sessionId);
    }
  }
  return absent.filter(({ sessionId }) => !claimed.has(sessionId));
}

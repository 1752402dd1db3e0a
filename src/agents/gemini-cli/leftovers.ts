import path from 'node:path';
import { groupBy, memoize, sum, unique } from '../../system/collections';
import { timeAt } from '../../system/json';
import { wordsIn } from '../../system/lines';
import { lookAtPath } from '../../system/presence';
import type { LeftoversDescription, Store } from '../kit/description';
import { isLowerCaseUuid } from '../kit/ids';
import { hasSent, liveTranscripts, readActions, SENDING_MS } from './actions';
import type { GeminiSession } from './list';
import { chatsOf, folderOf, shortIdOf } from './places';
import { findProjects, type Project } from './projects';
import { readPromptLog, type LoggedPrompt } from './prompt-log';
import { indexFolder, sideFileFinder } from './side-files';

/** A session as it would be listed if it had a transcript. */
type Absent = GeminiSession & { typed: LoggedPrompt[]; hasFiles: boolean };

/** Gemini's delete and its sweep leave the prompt log as it is. Older releases left side files too. */
export const leftovers: LeftoversDescription<GeminiSession> = {
  async candidates(store, live) {
    const byProject = groupBy(await absentSessions(store, live), ({ project }) => project);
    const gone: Absent[][] = [];
    for (const [{ folders }, own] of byProject) {
      const neighbours = live.filter(({ location }) => folders.includes(folderOf(location)));
      gone.push(await unclaimed(own, neighbours));
    }
    return gone.flat();
  },
};

async function absentSessions(store: Store, live: readonly GeminiSession[]): Promise<Absent[]> {
  const copiesIn = groupBy(
    live.flatMap(({ copies }) => copies),
    ({ file }) => folderOf(file),
  );
  const hashesIn = (folder: string): string[] =>
    (copiesIn.get(folder) ?? []).flatMap(({ facts }) => facts.projectHash ?? []);
  const named: Absent[] = [];
  for (const project of await findProjects(store.folder, hashesIn)) {
    // A damaged transcript has only the start of its id, in its name.
    const copies = project.folders.flatMap((folder) => copiesIn.get(folder) ?? []);
    const shortIds = new Set(copies.map(({ file }) => shortIdOf(file)));
    for (const session of await sessionsNamedIn(store, project))
      if (!shortIds.has(session.sessionId.slice(0, 8))) named.push(session);
  }
  if (named.length === 0) return [];
  const taken = new Set(live.map(({ sessionId }) => sessionId));
  const sideFilesOf = sideFileFinder(live);
  for (const session of [...live, ...named])
    for (const id of (await sideFilesOf(session)).subagents) taken.add(id);
  return named.filter(({ sessionId }) => !taken.has(sessionId));
}

/** One for each id that the project's prompt logs or side files name. */
async function sessionsNamedIn(store: Store, project: Project): Promise<Absent[]> {
  const { cwd, folders } = project;
  const looks = await Promise.all(folders.map(chatsOf).map(lookAtPath));
  if (looks.some(({ is }) => is === 'unknown')) return [];
  const logs = await Promise.all(folders.map(readPromptLog));
  const prompts = groupBy(
    logs.flatMap((log) => log ?? []),
    ({ sessionId }) => sessionId,
  );
  const indexes = await Promise.all(folders.map(indexFolder));
  const owners = new Set(indexes.flatMap((index) => [...index.keys()]));
  // A folder whose name is no UUID may be one of the project's own.
  return unique([...prompts.keys(), ...owners])
    .filter(isLowerCaseUuid)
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

  const actionsOf = memoize((session: GeminiSession) => readActions(liveTranscripts(session)));
  const spans = neighbours.map((session) => ({
    session,
    from: Math.min(...session.copies.map(({ facts }) => facts.startedAt ?? 0)) - SENDING_MS,
    to:
      Math.max(...session.copies.map(({ facts }) => facts.lastMessageAt ?? Infinity)) + SENDING_MS,
  }));
  for (const logged of absent.flatMap(({ typed }) => typed)) {
    const time = Date.parse(logged.timestamp);
    for (const { session, from, to } of spans) {
      if (time >= from && time <= to && hasSent(await actionsOf(session), logged))
        claimed.add(logged.sessionId);
    }
  }
  return absent.filter(({ sessionId }) => !claimed.has(sessionId));
}

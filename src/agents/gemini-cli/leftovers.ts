import path from 'node:path';
import { groupBy, memoize, sum, unique } from '../../system/collections';
import { timeAt } from '../../system/json';
import { wordsIn } from '../../system/words';
import type { LeftoversDescription, Store } from '../kit/description';
import { isLowerCaseUuid } from '../kit/ids';
import { hasWords, soundPromptLogs, type LoggedPrompt } from '../kit/prompt-log';
import { assertUnshared, entriesSeenIn } from '../kit/side-places';
import { hasSent, liveTranscripts, readActions, SENDING_MS } from './actions';
import type { GeminiSession } from './list';
import { hasDamagedLine } from './messages';
import { chatsOf, folderOf, isScanned, shortIdOf, sidePlacesOf, stemOf } from './places';
import { findProjects, type Project } from './projects';
import { prompts } from './prompts';
import { indexFolder, sideFileFinder } from './side-files';
import type { Copy } from './transcript';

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
  prompts,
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
    const copies = project.folders.flatMap((folder) => copiesIn.get(folder) ?? []);
    // Nothing tells which ids a damaged transcript's session wrote under.
    if (copies.some(isDamaged)) continue;
    const shortIds = await shortIdsIn(project);
    for (const session of await sessionsNamedIn(store, project))
      if (!shortIds.has(session.sessionId.slice(0, 8))) named.push(session);
  }
  if (named.length === 0) return [];
  const taken = new Set(live.map(({ sessionId }) => sessionId));
  const sideFilesOf = sideFileFinder(live);
  const parents = new Set<GeminiSession>();
  for (const session of [...live, ...named]) {
    const { subagents } = await sideFilesOf(session);
    for (const id of subagents) taken.add(id);
    if (subagents.length > 0) parents.add(session);
  }
  // Gemini's delete and its sweep leave the same behind, so the person may not have wanted it gone.
  return named
    .filter(({ sessionId }) => !taken.has(sessionId))
    .map((each) => ({ ...each, holdsPrompts: parents.has(each) || each.typed.some(hasWords) }));
}

function isDamaged({ file, facts }: Copy): boolean {
  const isSound = facts.projectHash && (facts.empty ?? facts.lastMessageAt) !== undefined;
  return isScanned(file) && !isSound;
}

/**
 * The starts of the ids that have a transcript, also one that is set aside or in a form that is not
 * known. Throws at a file that may be any session's.
 */
async function shortIdsIn({ folders }: Project): Promise<Set<string | undefined>> {
  const shortIds = new Set<string | undefined>();
  for (const chats of folders.map(chatsOf)) {
    for (const entry of await entriesSeenIn(chats)) {
      const [name, file] = [entry.name, path.join(chats, entry.name)];
      if (name.startsWith('.') || (entry.isDirectory() && !name.startsWith('session-'))) continue;
      const shortId = shortIdOf(name) ?? /^session-[^.]*-([a-z0-9]{8})(?:\.|$)/i.exec(name)?.[1];
      if (!shortId && !stemOf(name)) throw new Error(`${file} is not known, and may hold sessions`);
      shortIds.add(shortId);
    }
  }
  return shortIds;
}

/** One for each id that the project's prompt logs or side files name. */
async function sessionsNamedIn(store: Store, project: Project): Promise<Absent[]> {
  const { cwd, folders } = project;
  await assertUnshared(...folders.flatMap(sidePlacesOf));
  const logged = groupBy(await soundPromptLogs(folders), ({ sessionId }) => sessionId);
  const indexes = await Promise.all(folders.map(indexFolder));
  const owners = new Set(indexes.flatMap((index) => [...index.keys()]));
  // A folder whose name is no UUID may be one of the project's own.
  return unique([...logged.keys(), ...owners])
    .filter(isLowerCaseUuid)
    .map((sessionId) => {
      const typed = logged.get(sessionId) ?? [];
      return {
        sessionId,
        title: (typed.find(hasWords) ?? typed[0])?.message,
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
  const hasDamage = memoize(async ({ copies }: GeminiSession) => {
    const scanned = copies.map(({ file }) => file).filter(isScanned);
    return (await Promise.all(scanned.map(hasDamagedLine))).includes(true);
  });
  const spans = neighbours.map((session) => ({
    session,
    from: Math.min(...session.copies.map(({ facts }) => facts.startedAt ?? 0)) - SENDING_MS,
    to:
      Math.max(...session.copies.map(({ facts }) => facts.lastMessageAt ?? Infinity)) + SENDING_MS,
  }));
  for (const logged of absent.flatMap(({ typed }) => typed)) {
    const time = Date.parse(logged.timestamp);
    for (const { session, from, to } of spans) {
      if (!(time >= from && time <= to)) continue;
      if (hasSent(await actionsOf(session), logged) || (await hasDamage(session)))
        claimed.add(logged.sessionId);
    }
  }
  return absent.filter(({ sessionId }) => !claimed.has(sessionId));
}

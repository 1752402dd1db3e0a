import path from 'node:path';
import { groupBy, sum, unique } from '../../system/collections';
import type { SessionIn, Store } from '../kit/description';
import { readPromptLog } from '../kit/prompt-log';
import type { Scan } from '../kit/scan';
import { entriesSeenIn } from '../kit/side-places';
import { chatsOf, folderOf, isDocument, isScanned, shortIdOf, stemOf, tempOf } from './places';
import { findProjects, type Project } from './projects';
import { retentionFinder, sweepOf } from './sweep';
import { readTranscript, type Copy, type TranscriptFacts } from './transcript';

export interface GeminiSession extends SessionIn {
  project: Project;
  /** Its transcripts in all the project's folders, with the one that Gemini resumes first. */
  copies: Copy[];
}

export async function list(store: Store, scan: Scan): Promise<GeminiSession[]> {
  const all = await scan.projectFolders(tempOf(store.folder), (folder) =>
    readCopies(chatsOf(folder), scan),
  );
  const found = groupBy(all, ({ file }) => folderOf(file));
  const copiesIn = (folder: string): Copy[] => found.get(folder) ?? [];
  const projects = await findProjects(store.folder, (folder) =>
    copiesIn(folder).flatMap(({ facts }) => facts.projectHash ?? []),
  );
  const sessions: GeminiSession[] = [];
  const retentionIn = retentionFinder(store);
  for (const project of projects) {
    const copies = project.folders.flatMap(copiesIn);
    if (copies.length === 0) continue;
    const periodMs = retentionIn(project.cwd);
    for (const [sessionId, own] of groupBy(copies, await identifier(project, copies))) {
      const session = sessionOf(sessionId, store, project, own.sort(resumedFirst));
      sessions.push({ ...session, sweep: sweepOf(own, periodMs) });
    }
  }
  return sessions;
}

async function readCopies(chats: string, scan: Scan): Promise<Copy[]> {
  const copies: Copy[] = [];
  for (const entry of await entriesSeenIn(chats)) {
    if (entry.isDirectory() || stemOf(entry.name) === undefined) continue;
    const file = `${chats}${path.sep}${entry.name}`;
    const scanned = await scan.file(file, readTranscript);
    if (scanned) copies.push({ file, ...scanned, facts: scanned.facts ?? {} });
  }
  return copies;
}

/**
 * A stub or a damaged file has only the start of its id, in its name. It takes the one id that fits,
 * from the other transcripts or else the prompt log; failing that, its name stands for an id.
 */
async function identifier(
  project: Project,
  copies: readonly Copy[],
): Promise<(copy: Copy) => string> {
  if (copies.every(({ facts }) => facts.sessionId)) return ({ facts }) => facts.sessionId as string;
  const logs = await Promise.all(
    project.folders.map((each) => readPromptLog(each).catch(() => [])),
  );
  const [recorded, logged] = [
    copies.flatMap(({ facts }) => facts.sessionId ?? []),
    logs.flatMap((log) => log ?? []).map(({ sessionId }) => sessionId),
  ].map((ids) => groupBy(unique(ids), (id): string | undefined => id.slice(0, 8)));
  return ({ file, facts }) => {
    const fitting = recorded?.get(shortIdOf(file)) ?? logged?.get(shortIdOf(file)) ?? [];
    return (facts.sessionId ?? (fitting.length === 1 ? fitting[0] : stemOf(file))) as string;
  };
}

/** Copies that tie stay in the order of their folders. */
function resumedFirst(one: Copy, other: Copy): number {
  const by = (score: (copy: Copy) => number | boolean): number =>
    Number(score(other)) - Number(score(one));
  return (
    by(({ file, facts }) => isScanned(file) && facts.projectHash !== undefined) ||
    by(({ facts }) => facts.firstPrompt !== undefined) ||
    by(({ facts }) => facts.lastUpdated ?? 0) ||
    by(({ file }) => !isDocument(file))
  );
}

function sessionOf(
  sessionId: string,
  store: Store,
  project: Project,
  copies: Copy[],
): GeminiSession {
  const { file, facts, modifiedAt } = copies[0] as Copy;
  const fact = <K extends keyof TranscriptFacts>(key: K): TranscriptFacts[K] =>
    copies.find((copy) => copy.facts[key] !== undefined)?.facts[key];
  return {
    sessionId,
    title: fact('summary') ?? fact('firstPrompt'),
    cwd: project.cwd,
    // A restore renews `lastUpdated`, but does not make the conversation any newer.
    updatedAt: facts.lastMessageAt ?? facts.lastUpdated ?? modifiedAt,
    bytes: sum(copies.map(({ bytes }) => bytes)),
    location: file,
    projectNames: project.folders.map((folder) => path.basename(folder)),
    // Older releases kept subagents among the sessions, with nothing to name their parent.
    labels: facts.kind === 'subagent' ? ['subagent'] : undefined,
    empty: copies.every((copy) => copy.facts.empty) || undefined,
    lineage: fact('firstMessage'),
    isUnidentified: sessionId === stemOf(file) || undefined,
    store,
    project,
    copies,
  };
}

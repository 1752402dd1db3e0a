import path from 'node:path';
import { unique } from '../../system/collections';
import { entriesOf, namesIn, readJson } from '../../system/files';
import { textAt } from '../../system/json';
import type { SessionIn, Store } from '../kit/description';
import { UUID } from '../kit/ids';
import type { Scan, ScannedFile } from '../kit/scan';
import { projectsOf } from './places';
import { archivedAt, releaseMarkerOf, sweepFinder } from './sweep';
import { readTranscript, type TranscriptFacts } from './transcript';

const ID_LENGTH = 36;
const TRANSCRIPT = new RegExp(`^${UUID}\\.jsonl$`, 'i');

export interface ClaudeSession extends SessionIn {
  facts: TranscriptFacts;
  /** When its transcript, or what is left of it, last changed. */
  modifiedAt: number;
  /** Its transcript is a link or cannot be read, so `facts` say nothing of it. */
  isUnread?: boolean;
}

export async function list(store: Store, scan: Scan): Promise<ClaudeSession[]> {
  const sweepOf = sweepFinder(store);
  return scan.projectFolders(projectsOf(store.folder), async (folder) => {
    const entries = await entriesOf(folder);
    const sideFolders = new Set(entries.flatMap((each) => (each.isDirectory() ? each.name : [])));
    const names = new Set(entries.map(({ name }) => name));
    const projectNames = [path.basename(folder), folder];
    const sessions: ClaudeSession[] = [];
    for (const entry of entries) {
      const sessionId = idOfTranscript(entry.name);
      if (sessionId === undefined || entry.isDirectory()) continue;
      const location = `${folder}${path.sep}${entry.name}`;
      const file = await scan.file(location, (_, size) =>
        readTranscript(location, size, sessionId),
      );
      if (!file) continue;
      const session = sessionOf(store, sessionId, location, file);
      session.projectNames = projectNames;
      const isReleased = session.facts.desktop && names.has(releaseMarkerOf(entry.name));
      session.sweep = sweepOf(session, isReleased ? await archivedAt(location) : undefined);
      if (sideFolders.has(sessionId))
        await scan.attempt(sideFolderOf(location), () => readSideFolder(session));
      sessions.push(session);
    }
    // An empty or damaged transcript records no cwd. It takes its folder's, if that is not in doubt.
    const [cwd = null, another] = unique(sessions.flatMap((session) => session.cwd ?? []));
    if (another === undefined && !sessions.some(({ isUnread }) => isUnread))
      for (const session of sessions) session.cwd ??= cwd;
    return sessions;
  });
}

export function idOfTranscript(name: string): string | undefined {
  return TRANSCRIPT.test(name) ? name.slice(0, ID_LENGTH) : undefined;
}

export function sessionOf(
  store: Store,
  sessionId: string,
  location: string,
  file: ScannedFile<TranscriptFacts>,
): ClaudeSession {
  const { bytes, modifiedAt, facts = {} } = file;
  return {
    sessionId,
    title: facts.latestCustomTitle ?? facts.title,
    cwd: facts.cwd ?? null,
    usedIn: facts.lastCwd === undefined ? undefined : [facts.lastCwd],
    // A restore renews the file's time, but does not make the conversation any newer.
    updatedAt: facts.lastMessageAt ?? modifiedAt,
    bytes,
    location,
    branch: facts.branch,
    labels: labelsOf(facts),
    empty: facts.empty,
    lineage: facts.firstMessage,
    forkedFrom: facts.forkedFrom,
    store,
    facts,
    modifiedAt,
    isUnread: file.facts === undefined,
  };
}

function labelsOf({ headless, team }: TranscriptFacts): string[] | undefined {
  if (team?.member && team.member !== 'team-lead') return ['teammate'];
  return headless ? ['headless'] : undefined;
}

export function sideFolderOf(transcript: string): string {
  return transcript.slice(0, -'.jsonl'.length);
}

async function readSideFolder(session: ClaudeSession): Promise<void> {
  const folder = sideFolderOf(session.location);
  const names = await namesIn(folder);
  if (names.includes('archived.json')) session.labels = [...(session.labels ?? []), 'archived'];
  if (names.includes('custom-title.json') && !session.facts.latestCustomTitle) {
    const stored = await readJson(path.join(folder, 'custom-title.json'));
    session.title = textAt(stored, 'customTitle') ?? session.title;
  }
}

import fs from 'node:fs';
import path from 'node:path';
import type { Scan, StoredSession } from '../../core/agent';
import { isMissing, messageOf } from '../../system/errors';
import { entriesOf, namesIn, readJson } from '../../system/files';
import { textAt } from '../../system/json';
import { isBelow, resolveLinks } from '../../system/paths';
import { projectsOf } from './places';
import { sweepPeriodOf } from './sweep';
import { readTranscript, type TranscriptFacts } from './transcript';

export const SESSION_ID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;
const ID_LENGTH = 36;
const TRANSCRIPT = new RegExp(`${SESSION_ID.source}\\.jsonl$`, 'i');

export interface ClaudeSession extends StoredSession {
  store: string;
  facts: TranscriptFacts;
}

/** The folders in `projects/`, without other tools' hidden ones. */
export async function projectFolders(store: string, warn?: Scan['warn']): Promise<string[]> {
  const projects = projectsOf(store);
  const folders: string[] = [];
  for (const entry of await entriesOf(projects)) {
    const folder = path.join(projects, entry.name);
    if (entry.name.startsWith('.')) continue;
    if (entry.isDirectory()) folders.push(folder);
    else if (warn && entry.isSymbolicLink()) {
      const inside = isBelow(await resolveLinks(projects), await resolveLinks(folder));
      if (!inside) warn(`${folder} is a link out of the store, and is not followed.`);
    }
  }
  return folders;
}

export async function listStore(
  store: string,
  scan: Scan,
  onlyFolders?: readonly string[],
): Promise<ClaudeSession[]> {
  const sessions: ClaudeSession[] = [];
  const periodMs = await sweepPeriodOf(store);
  for (const folder of await projectFolders(store, scan.warn)) {
    if (onlyFolders && !onlyFolders.includes(path.basename(folder))) continue;
    try {
      const entries = await entriesOf(folder);
      const sideFolders = new Set(
        entries.filter((entry) => entry.isDirectory()).map(({ name }) => name),
      );
      const projectNames = [path.basename(folder), folder];
      for (const entry of entries) {
        if (entry.isDirectory() || !TRANSCRIPT.test(entry.name)) continue;
        const session = readSession(store, `${folder}${path.sep}${entry.name}`, scan, periodMs);
        if (!session) continue;
        session.projectNames = projectNames;
        if (sideFolders.has(session.sessionId)) await readSideFolder(session);
        sessions.push(session);
      }
    } catch (error) {
      scan.warn(`${folder} cannot be read: ${messageOf(error)}`);
    }
  }
  return withProjects(sessions);
}

function readSession(
  store: string,
  location: string,
  scan: Scan,
  periodMs: number,
): ClaudeSession | undefined {
  const sessionId = location.slice(-'.jsonl'.length - ID_LENGTH, -'.jsonl'.length);
  const stats = fs.lstatSync(location, { throwIfNoEntry: false });
  if (!stats) return undefined;
  let facts: TranscriptFacts = {};
  try {
    if (stats.isFile())
      facts = scan.remember(location, stats, () => readTranscript(location, stats.size, sessionId));
  } catch (error) {
    if (isMissing(error)) return undefined;
    scan.warn(`${location} cannot be read: ${messageOf(error)}`);
  }
  return {
    sessionId,
    title: facts.latestCustomTitle ?? facts.title,
    cwd: facts.cwd ?? null,
    // A restore renews the file's time, but does not make the conversation any newer.
    updatedAt: facts.lastMessageAt ?? stats.mtimeMs,
    bytes: stats.size,
    location,
    labels: facts.headless ? ['headless'] : undefined,
    empty: facts.empty,
    sweep: { at: stats.mtimeMs + periodMs, periodMs },
    lineage: facts.firstMessage,
    forkedFrom: facts.forkedFrom,
    store,
    facts,
  };
}

export function sideFolderOf(transcript: string): string {
  return transcript.slice(0, -'.jsonl'.length);
}

async function readSideFolder(session: ClaudeSession): Promise<void> {
  const folder = sideFolderOf(session.location);
  const names = await namesIn(folder).catch((): string[] => []);
  if (names.includes('archived.json')) session.labels = [...(session.labels ?? []), 'archived'];
  if (names.includes('custom-title.json') && !session.facts.latestCustomTitle) {
    const stored = await readJson(path.join(folder, 'custom-title.json')).catch(() => undefined);
    session.title = textAt(stored, 'customTitle') ?? session.title;
  }
}

/** An empty or damaged transcript records no cwd; it takes its folder's, where that is not in doubt. */
function withProjects(sessions: ClaudeSession[]): ClaudeSession[] {
  const cwds = new Map<unknown, string | null>();
  for (const { projectNames, cwd } of sessions) {
    if (cwd !== null)
      cwds.set(
        projectNames,
        !cwds.has(projectNames) || cwds.get(projectNames) === cwd ? cwd : null,
      );
  }
  for (const session of sessions) session.cwd ??= cwds.get(session.projectNames) ?? null;
  return sessions;
}

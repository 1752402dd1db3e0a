import path from 'node:path';
import { entriesOf, namesIn } from '../../system/files';
import type { Store } from '../kit/description';
import type { Scan } from '../kit/scan';
import { foldersOrLinksIn } from '../kit/side-places';
import { annotate } from './annotations';
import { LATEST_GENERATION, logsIn, readFacts } from './log';
import { idOfName, sessionsOf } from './places';
import type { DshSession } from './session';

export async function list(store: Store, scan: Scan): Promise<DshSession[]> {
  const sessions = await scan.projectFolders(sessionsOf(store.folder), (project) =>
    listProject(store, project, scan),
  );
  await annotate(store.folder, sessions, scan);
  return sessions;
}

/** Also those that a listing leaves out, such as behind a link. Throws if a project cannot be seen. */
export async function everySessionFolder({ folder }: Store): Promise<string[]> {
  const projects = await foldersOrLinksIn(sessionsOf(folder));
  return (await Promise.all(projects.map(foldersOrLinksIn))).flat();
}

async function listProject(store: Store, project: string, scan: Scan): Promise<DshSession[]> {
  const sessions: DshSession[] = [];
  const unread: string[] = [];
  for (const entry of await entriesOf(project)) {
    const folder = path.join(project, entry.name);
    if (!entry.isDirectory() && !entry.isSymbolicLink()) continue;
    const gaps = scan.gaps.length;
    if (entry.isSymbolicLink()) scan.skipLink(`${folder} is a link, and is not followed.`);
    const session = entry.isDirectory()
      ? await scan.attempt(folder, () => readSession(store, folder, scan))
      : undefined;
    if (session) sessions.push(session);
    const isUnread = session ? !session.facts.hasHeader : scan.gaps.length > gaps;
    if (isUnread && !hasSessionPrefix(folder)) unread.push(folder);
  }
  if (unread.length > 0) for (const session of sessions) session.unreadNeighbours = unread;
  return sessions;
}

/** A subagent's id has none. */
function hasSessionPrefix(folder: string): boolean {
  return path.basename(folder).startsWith('session-');
}

async function readSession(
  store: Store,
  location: string,
  scan: Scan,
): Promise<DshSession | undefined> {
  const [log, older] = logsIn(location);
  if (!log && (await namesIn(location)).some((name) => /^session\.(?!lock$)/.test(name)))
    throw new Error('its log is not in a form that is known');
  const scanned = log && (await scan.file(log.file, readFacts));
  if (!log || !scanned) return undefined;
  const { facts = {}, bytes, modifiedAt } = scanned;
  return {
    // Not the header's id: a copied folder must not claim the records of its original.
    sessionId: idOfName(path.basename(location)),
    title: facts.title?.text ?? facts.firstPrompt,
    cwd: facts.cwd ?? null,
    updatedAt: facts.lastEventAt ?? modifiedAt,
    bytes,
    location,
    projectNames: [path.basename(path.dirname(location))],
    labels: facts.isSubagent ? ['subagent'] : undefined,
    // An older generation was not read.
    empty: (facts.empty && !older && log.generation <= LATEST_GENERATION) || undefined,
    lineage: facts.firstMessage,
    isUnidentified: (!facts.hasHeader && !hasSessionPrefix(location)) || undefined,
    ...(facts.isSubagent ? { parentId: facts.parentSession } : { forkedFrom: facts.parentSession }),
    store,
    generation: log.generation,
    facts,
  };
}

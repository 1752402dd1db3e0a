import path from 'node:path';
import { entriesOf, entryAt } from '../../system/files';
import { timeAt } from '../../system/json';
import { shorten } from '../../system/text';
import type { SessionIn, Store } from '../kit/description';
import { isUuid, uuidsIn } from '../kit/ids';
import { laterFolders } from '../kit/later-folders';
import { LONGEST_TITLE, type Scan } from '../kit/scan';
import { entriesSeenIn } from '../kit/side-places';
import { lastFolderIn, readEventFacts } from './events';
import { eventsOf, isSingleFile, stateOf, workspaceOf } from './places';
import { withPasteMarks } from './prompt';
import { readWorkspace } from './workspace';

/** No release before 1.0.19 is known to mark the sessions that it has open. */
const WITHOUT_LOCKS = /^(?:0\.|1\.0\.(?:\d|1[0-8])(?!\d))/;

export interface CopilotSession extends SessionIn {
  version?: string;
  /** Its file in the older layout, where that still stands beside its folder. */
  olderCopy?: string;
  /** It was begun by a release that may write no lock, or its log does not say by which. */
  mayLackLock?: boolean;
}

export async function list(store: Store, scan: Scan): Promise<CopilotSession[]> {
  const state = stateOf(store.folder);
  const entries = (await entriesOf(state)).filter(({ name }) => !name.startsWith('.'));
  const folders = new Set(entries.filter((each) => each.isDirectory()).map(({ name }) => name));
  const files = new Set(entries.filter((each) => each.isFile()).map(({ name }) => name));
  const sessions: CopilotSession[] = [];
  for (const entry of entries) {
    const location = path.join(state, entry.name);
    if (entry.isSymbolicLink()) scan.skipLink(`${location} is a link, and is not followed.`);
    const sessionId = path.basename(entry.name, '.jsonl');
    const isSession = isSingleFile(location)
      ? entry.isFile() && uuidsIn(sessionId).length > 0 && !folders.has(sessionId)
      : entry.isDirectory();
    const session = isSession && (await readSession(store, location, sessionId, scan));
    if (!session) continue;
    const hasOlderCopy = files.has(`${entry.name}.jsonl`);
    sessions.push(
      hasOlderCopy ? { ...session, olderCopy: `${location}.jsonl`, empty: false } : session,
    );
  }
  return sessions;
}

/** Also those that a listing leaves out, such as behind a link. */
export async function everyEventLog(stores: readonly Store[]): Promise<string[]> {
  const logs: string[] = [];
  for (const state of stores.map(({ folder }) => stateOf(folder)))
    for (const { name } of await entriesSeenIn(state)) logs.push(eventsOf(path.join(state, name)));
  return logs;
}

async function readSession(
  store: Store,
  location: string,
  sessionId: string,
  scan: Scan,
): Promise<CopilotSession | undefined> {
  const events = await scan.file(eventsOf(location), (file, size) =>
    readEventFacts(file, size, sessionId),
  );
  const workspace = isSingleFile(location)
    ? undefined
    : await scan.file(workspaceOf(location), async (file, size) => {
        const { name, ...rest } = await readWorkspace(file, size);
        return { ...rest, name: name && shorten(withPasteMarks(name), LONGEST_TITLE) };
      });
  // The SDK lets its callers choose any id, so other names count once they hold a session's files.
  const modifiedAt =
    [events, workspace].find((file) => file?.isFile !== undefined)?.modifiedAt ??
    (isUuid(sessionId) ? (await entryAt(location))?.mtimeMs : undefined);
  if (modifiedAt === undefined) return undefined;
  const [said, described] = [events?.facts, workspace?.facts];
  // Opening and quitting leaves no log. The first prompt gives a name, so a named one has lost its log.
  const neverAsked = !events && described?.cwd !== undefined && !described.name;
  const cwd = described?.cwd ?? said?.cwd ?? null;
  return {
    sessionId,
    title: described?.name ?? said?.firstPrompt,
    cwd,
    branch: said?.branch ?? described?.branch,
    usedIn: await laterFolders(scan, eventsOf(location), cwd, lastFolderIn),
    // `updated_at` lags behind a resume.
    updatedAt:
      said?.lastEventAt ?? events?.modifiedAt ?? timeAt(described, 'updatedAt') ?? modifiedAt,
    bytes: events?.bytes ?? 0,
    location,
    empty: said?.silent ?? neverAsked,
    lineage: said?.start,
    forkedFrom: said?.forkedFrom,
    store,
    version: said?.version,
    mayLackLock: events && (said?.version === undefined || WITHOUT_LOCKS.test(said.version)),
  };
}

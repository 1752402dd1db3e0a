import path from 'node:path';
import { entriesOf, entryAt } from '../../system/files';
import { timeAt } from '../../system/json';
import { shorten } from '../../system/text';
import type { SessionIn, Store } from '../kit/description';
import { isUuid, uuidsIn } from '../kit/ids';
import { LONGEST_TITLE, type Scan } from '../kit/scan';
import { readEventFacts } from './events';
import { eventsOf, isSingleFile, stateOf, workspaceOf } from './places';
import { readWorkspace } from './workspace';

export interface CopilotSession extends SessionIn {
  version?: string;
  /** Its file in the older layout, where that still stands beside its folder. */
  olderCopy?: string;
}

export async function list(store: Store, scan: Scan): Promise<CopilotSession[]> {
  const state = stateOf(store.folder);
  const entries = (await entriesOf(state)).filter(({ name }) => !name.startsWith('.'));
  const folders = new Set(entries.filter((each) => each.isDirectory()).map(({ name }) => name));
  const files = new Set(entries.filter((each) => each.isFile()).map(({ name }) => name));
  const sessions: CopilotSession[] = [];
  for (const entry of entries) {
    const location = path.join(state, entry.name);
    if (entry.isSymbolicLink()) scan.miss(`${location} is a link, and is not followed.`);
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
        return { ...rest, name: name && shorten(name, LONGEST_TITLE) };
      });
  // The SDK lets its callers choose any id, so other names count once they hold a session's files.
  const modifiedAt =
    [events, workspace].find((file) => file?.isFile !== undefined)?.modifiedAt ??
    (isUuid(sessionId) ? (await entryAt(location))?.mtimeMs : undefined);
  if (modifiedAt === undefined) return undefined;
  const [said, described] = [events?.facts, workspace?.facts];
  // Opening and quitting leaves no log. The first prompt gives a name, so a named one has lost its log.
  const neverAsked = !events && described?.cwd !== undefined && !described.name;
  return {
    sessionId,
    title: described?.name ?? said?.firstPrompt,
    cwd: described?.cwd ?? said?.cwd ?? null,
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
  };
}

import fs, { type Stats } from 'node:fs';
import path from 'node:path';
import type { Scan, StoredSession } from '../../core/agent';
import { isMissing, messageOf } from '../../system/errors';
import { entriesOf } from '../../system/files';
import { timeAt } from '../../system/json';
import { shorten } from '../../system/text';
import { readEventFacts } from './events';
import { LONGEST_TITLE } from '../prompts';
import { eventsOf, isSingleFile, stateOf, UUID, workspaceOf } from './places';
import { readWorkspace } from './workspace';

export interface CopilotSession extends StoredSession {
  store: string;
  version?: string;
  /** Its file in the older layout, where that still stands beside its folder. */
  olderCopy?: string;
}

export async function listStore(store: string, scan: Scan): Promise<CopilotSession[]> {
  const state = stateOf(store);
  const entries = (await entriesOf(state)).filter(({ name }) => !name.startsWith('.'));
  const folders = new Set(entries.filter((each) => each.isDirectory()).map(({ name }) => name));
  const files = new Set(entries.filter((each) => each.isFile()).map(({ name }) => name));
  const sessions: CopilotSession[] = [];
  for (const entry of entries) {
    const location = path.join(state, entry.name);
    if (entry.isSymbolicLink()) scan.warn(`${location} is a link, and is not followed.`);
    const sessionId = path.basename(entry.name, '.jsonl');
    const isSession = isSingleFile(location)
      ? entry.isFile() && UUID.test(sessionId) && !folders.has(sessionId)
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
  store: string,
  location: string,
  sessionId: string,
  scan: Scan,
): Promise<CopilotSession | undefined> {
  const read = async <T>(
    file: string,
    parse: (file: string, size: number) => T | Promise<T>,
  ): Promise<{ stats?: Stats; facts?: T; absent?: boolean }> => {
    let stats: Stats | undefined;
    try {
      stats = fs.lstatSync(file, { throwIfNoEntry: false });
      if (!stats?.isFile()) return { absent: !stats };
      const { size } = stats;
      return { stats, facts: await scan.rememberAsync(file, stats, async () => parse(file, size)) };
    } catch (error) {
      if (isMissing(error)) return {};
      scan.warn(`${file} cannot be read: ${messageOf(error)}`);
      return { stats };
    }
  };
  const events = await read(eventsOf(location), (file, size) =>
    readEventFacts(file, size, sessionId),
  );
  const workspace = isSingleFile(location)
    ? {}
    : await read(workspaceOf(location), async (file, size) => {
        const { name, ...rest } = await readWorkspace(file, size);
        return { ...rest, name: name && shorten(name, LONGEST_TITLE) };
      });
  // The SDK lets its callers choose any id, so other names count once they hold a session's files.
  const stats =
    events.stats ??
    workspace.stats ??
    (UUID.exec(sessionId)?.[0] === sessionId && fs.lstatSync(location, { throwIfNoEntry: false }));
  if (!stats) return undefined;
  // Opening and quitting leaves no log. The first prompt gives a name, so a named one has lost its log.
  const neverAsked = events.absent && workspace.facts?.cwd !== undefined && !workspace.facts.name;
  return {
    sessionId,
    title: workspace.facts?.name ?? events.facts?.firstPrompt,
    cwd: workspace.facts?.cwd ?? events.facts?.cwd ?? null,
    // `updated_at` lags behind a resume.
    updatedAt:
      events.facts?.lastEventAt ??
      events.stats?.mtimeMs ??
      timeAt(workspace.facts, 'updatedAt') ??
      stats.mtimeMs,
    bytes: events.stats?.size ?? 0,
    location,
    empty: events.facts?.silent ?? neverAsked,
    lineage: events.facts?.start,
    forkedFrom: events.facts?.forkedFrom,
    store,
    version: events.facts?.version,
  };
}

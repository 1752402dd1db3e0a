import { groupBy } from '../system/collections';
import { messageOf } from '../system/errors';
import { oneLine, shorten } from '../system/text';
import { DAY_MS, isoTime } from '../system/time';
import type { Agent, StoredSession, Stray, Usage } from './agent';
import { agentOf, type Context } from './context';
import type { Marks } from './marks';
import type { Session } from './results';
import { combineUsage, descendantFinder } from './subagents';
import type { Tombstone } from './trash/tombstones';

// A session as the core handles it: what callers see of it, and what its agent or tombstone says.

export const LONGEST_TITLE = 200;
const SWEEP_NOTICE_MS = 7 * DAY_MS;

export interface LiveEntry {
  session: Session;
  agent: Agent;
  stored: StoredSession;
  /** Its subagents, where they are stored as sessions. */
  descendants: readonly StoredSession[];
  /** It goes with a live parent, and is not listed. */
  isSubagent: boolean;
  usage?: Usage;
  /** Set when it is no session, but what is left of one. */
  stray?: Stray;
  tombstone?: undefined;
}

export interface TrashedEntry {
  session: Session;
  tombstone: Tombstone;
  stored?: undefined;
}

export type Entry = LiveEntry | TrashedEntry;

export async function liveEntriesOf(
  context: Context,
  agent: Agent,
  sessions: readonly StoredSession[],
  marks: Marks,
): Promise<LiveEntry[]> {
  const usage = await readUsage(agent, sessions);
  const descendantsOf = descendantFinder(sessions);
  const ids = new Set(
    sessions.some(({ parentId }) => parentId) ? sessions.map(({ sessionId }) => sessionId) : [],
  );
  const now = context.env.now().getTime();
  return sessions.map((stored) => {
    const descendants = descendantsOf(stored);
    // An orphan is listed, or it could never be deleted. So is a session that is its own ancestor.
    const { parentId = '', sessionId } = stored;
    const isSubagent =
      ids.has(parentId) &&
      parentId !== sessionId &&
      !descendants.some((each) => each.sessionId === parentId);
    const entry = liveEntryOf(agent, stored, marks);
    entry.descendants = descendants;
    entry.isSubagent = isSubagent;
    const { sweep } = stored;
    if (sweep && sweep.at - now < Math.min(sweep.periodMs / 2, SWEEP_NOTICE_MS))
      entry.session.sweepsAt = isoTime(sweep.at);
    return withUsage(entry, usage);
  });
}

async function readUsage(
  agent: Agent,
  sessions: readonly StoredSession[],
): Promise<Map<StoredSession, Usage>> {
  try {
    return sessions.length > 0 ? await agent.usage(sessions) : new Map();
  } catch (error) {
    const description = `${agent.name}, whose signs of use cannot be read (${messageOf(error)})`;
    const unknown: Usage = { activity: 'unknown', holders: [{ description }] };
    return new Map(sessions.map((session) => [session, unknown]));
  }
}

/** The same entries in the same order, with their activity read again. */
export async function refreshUsage(entries: readonly LiveEntry[]): Promise<LiveEntry[]> {
  const usage = new Map<StoredSession, Usage>();
  const sessions = entries.filter(({ stray }) => !stray);
  for (const [agent, own] of groupBy(sessions, (entry) => entry.agent)) {
    const found = await readUsage(
      agent,
      own.flatMap((entry) => [entry.stored, ...entry.descendants]),
    );
    for (const [stored, use] of found) usage.set(stored, use);
  }
  return entries.map((entry) => withUsage(entry, usage));
}

function withUsage(entry: LiveEntry, usages: ReadonlyMap<StoredSession, Usage>): LiveEntry {
  if (!entry.usage && entry.descendants.length === 0 && !usages.has(entry.stored)) return entry;
  const usage = combineUsage([entry.stored, ...entry.descendants].map((each) => usages.get(each)));
  return { ...entry, usage, session: { ...entry.session, activity: usage?.activity ?? 'closed' } };
}

export function liveEntryOf(agent: Agent, stored: StoredSession, marks: Marks): LiveEntry {
  const session: Session = {
    sessionId: stored.sessionId,
    agent: agent.id,
    agentName: agent.name,
    title: shorten(oneLine(stored.title ?? ''), LONGEST_TITLE) || 'Untitled session',
    cwd: stored.cwd,
    updatedAt: isoTime(stored.updatedAt),
    bytes: stored.bytes,
    state: 'live',
    activity: 'closed',
    location: stored.location,
  };
  const mark = marks.of(session);
  if (mark?.label) session.title = oneLine(mark.label);
  if (mark?.pinned) session.pinned = true;
  if (stored.labels?.length) session.labels = stored.labels;
  return { session, agent, stored, descendants: [], isSubagent: false };
}

export function trashedEntry(context: Context, tombstone: Tombstone): TrashedEntry {
  const { sessionId, agent, cwd, updatedAt, deletedAt, deletionId, bytes, problem } = tombstone;
  const session: Session = {
    sessionId,
    agent,
    agentName: agentOf(context, agent)?.name ?? oneLine(agent),
    title: oneLine(tombstone.title),
    cwd,
    updatedAt,
    deletedAt,
    deletionId,
    bytes,
    state: 'tombstoned',
    activity: 'closed',
    location: tombstone.payload,
    ...(problem && { problem }),
  };
  return { session, tombstone };
}

/** What the agent said of a session, whether it is live or in the trash. */
export function factsOf(
  entry: Entry,
): Pick<StoredSession, 'projectNames' | 'lineage' | 'forkedFrom' | 'dependsOn'> {
  return entry.stored ?? entry.tombstone;
}

/** The same for a live session and for the tombstones of it. */
export function copyKey(copy: Pick<Session, 'agent' | 'sessionId' | 'location'>): string {
  return JSON.stringify([copy.agent, copy.sessionId, copy.location]);
}

/** The same for all copies of an id. */
export function idKey(copy: Pick<Session, 'agent' | 'sessionId'>): string {
  return JSON.stringify([copy.agent, copy.sessionId]);
}

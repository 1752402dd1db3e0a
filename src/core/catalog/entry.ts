import type { InUse } from '../../model/activity';
import type { Agent } from '../../model/agent';
import type { Session } from '../../model/result';
import type { Leftovers, StoredSession } from '../../model/session';
import type { Tombstone } from '../trash/tombstones';

// A session as the core handles it: what callers see of it, and what its agent or tombstone says.

export interface LiveEntry {
  session: Session;
  agent: Agent;
  stored: StoredSession;
  /** Its subagents, where they are stored as sessions. */
  descendants: readonly StoredSession[];
  /** It goes with a live parent, and is not listed. */
  isSubagent: boolean;
  hasPinnedSubagent?: boolean;
  /** It is unidentified, and its agent has pins. */
  mayBePinned?: boolean;
  inUse?: InUse;
  /** Set when it is no session, but what is left of one. */
  leftovers?: Leftovers;
  tombstone?: undefined;
}

export interface TrashedEntry {
  session: Session;
  tombstone: Tombstone;
  stored?: undefined;
}

export type Entry = LiveEntry | TrashedEntry;

/** What the agent said of a session, whether it is live or in the trash. */
export function factsOf(
  entry: Entry,
): Pick<StoredSession, 'projectNames' | 'lineage' | 'forkedFrom' | 'dependsOn'> {
  return entry.stored ?? entry.tombstone;
}

/** A bulk action spares it. */
export function isPinned({ session, hasPinnedSubagent, mayBePinned }: LiveEntry): boolean {
  return session.pinned === true || hasPinnedSubagent === true || mayBePinned === true;
}

export type Copy = Pick<Session, 'agent' | 'sessionId' | 'location'>;

/** The same for a live session and for the tombstones of it. */
export function copyKey(copy: Copy): string {
  return JSON.stringify([copy.agent, copy.sessionId, copy.location]);
}

/** The same for all copies of an id. */
export function idKey(copy: Pick<Session, 'agent' | 'sessionId'>): string {
  return JSON.stringify([copy.agent, copy.sessionId]);
}

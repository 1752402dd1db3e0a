import type { Agent } from '../../model/agent';
import type { Session } from '../../model/result';
import type { StoredSession } from '../../model/session';
import { descendantFinder } from '../../model/subagents';
import { withoutLongPathPrefix } from '../../system/paths';
import { oneLine, shorten } from '../../system/text';
import { DAY_MS } from '../../system/time';
import { agentOf, type Context } from '../context';
import type { Tombstone } from '../trash/tombstones';
import { LONGEST_TITLE } from '../wording';
import { withActivity } from './activity';
import type { LiveEntry, TrashedEntry } from './entry';
import type { Marks } from './marks';

const SWEEP_NOTICE_MS = 7 * DAY_MS;

export async function liveEntriesOf(
  context: Context,
  agent: Agent,
  listed: readonly StoredSession[],
  marks: Marks,
): Promise<LiveEntry[]> {
  const sessions = listed.filter(({ hidden }) => !hidden);
  const uses = await agent.activity(sessions);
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
    entry.hasPinnedSubagent = descendants.some(
      (each) => marks.of({ agent: agent.id, sessionId: each.sessionId })?.pinned,
    );
    entry.mayBePinned = stored.isUnidentified && marks.pinnedAgents.has(agent.id);
    const { sweep } = stored;
    if (sweep && sweep.at - now < Math.min(sweep.periodMs / 2, SWEEP_NOTICE_MS))
      entry.session.sweepsAt = new Date(sweep.at).toISOString();
    return withActivity(entry, uses);
  });
}

export function liveEntryOf(agent: Agent, stored: StoredSession, marks: Marks): LiveEntry {
  const session: Session = {
    sessionId: stored.sessionId,
    agent: agent.id,
    agentName: agent.name,
    title: shorten(oneLine(stored.title ?? ''), LONGEST_TITLE) || 'Untitled session',
    cwd: stored.cwd && withoutLongPathPrefix(stored.cwd),
    updatedAt: new Date(stored.updatedAt).toISOString(),
    bytes: stored.bytes,
    state: 'live',
    activity: 'closed',
    location: stored.location,
  };
  const mark = marks.of(session);
  if (mark?.label) session.title = oneLine(mark.label);
  if (mark?.pinned) session.pinned = true;
  if (stored.branch) session.branch = shorten(oneLine(stored.branch), LONGEST_TITLE);
  if (stored.labels?.length) session.labels = stored.labels;
  return { session, agent, stored, descendants: [], isSubagent: false };
}

export function trashedEntry(context: Context, tombstone: Tombstone): TrashedEntry {
  const { sessionId, agent, cwd, updatedAt, deletedAt, deletionId, bytes, problem } = tombstone;
  const { trashedBecause } = tombstone;
  const session: Session = {
    sessionId,
    agent,
    agentName: agentOf(context, agent)?.name ?? oneLine(agent),
    title: oneLine(
      tombstone.isRemainder ? `Unrestored parts of “${tombstone.title}”` : tombstone.title,
    ),
    cwd,
    ...(tombstone.branch && { branch: oneLine(tombstone.branch) }),
    updatedAt,
    deletedAt,
    deletionId,
    bytes,
    ...(tombstone.subagents.length > 0 && { subagents: tombstone.subagents }),
    state: 'tombstoned',
    activity: 'closed',
    location: tombstone.payload,
    ...(problem && { problem }),
    ...(trashedBecause && !tombstone.isRemainder && { trashedBecause }),
  };
  return { session, tombstone };
}

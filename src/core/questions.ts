import type { Session } from '../model/result';
import { countOf, formatBytes, formatDate, oneLine } from '../system/text';
import type { Question } from './controls';
import { totalOf } from './wording';

// Every question that the core puts to a person.

/** The title is quoted as JSON, so that it cannot pose as the facts after it. */
function lineOf({ title, agentName, sessionId }: Session, fact: string): string {
  return oneLine(`${JSON.stringify(title)} · ${agentName} · ${sessionId} · ${fact}`);
}

function datedLine(session: Session): string {
  const { deletedAt, updatedAt, bytes, subagents = [], problem } = session;
  const facts = [
    deletedAt ? `deleted ${formatDate(deletedAt)}` : `last used ${formatDate(updatedAt)}`,
    formatBytes(bytes),
    subagents.length > 0 && `with ${countOf(subagents.length, 'subagent')}`,
    problem,
  ];
  return lineOf(session, facts.filter(Boolean).join(' · '));
}

export function deleteQuestion(sessions: readonly Session[]): Question {
  return {
    kind: 'delete',
    message: `Move ${countOf(sessions.length, 'session')} to the trash?`,
    consequence: `In all: ${totalOf(sessions)}. Restore gives a session back until it is purged. Only the purge frees its space.`,
    lines: sessions.map(datedLine),
    action: 'Move to Trash',
    irreversible: false,
  };
}

export function retentionQuestion(
  days: number,
  sessions: readonly Session[],
  pinned: number,
): Question {
  const now =
    sessions.length === 0
      ? 'Nothing is that old yet.'
      : `${countOf(sessions.length, 'session')} would move now.`;
  const skipped = pinned > 0 ? ` (${pinned} now)` : '';
  return {
    kind: 'delete',
    message: `From now on, move sessions unused for ${countOf(days, 'day')} to the trash? ${now}`,
    consequence: `Pinned sessions${skipped} and sessions in use are skipped. The trash is never emptied without asking.`,
    lines: sessions.map(datedLine),
    action: 'Turn On',
    irreversible: false,
  };
}

/** `alsoRemoves` names, for some of the sessions, what goes with them outside the agent's store. */
export function purgeQuestion(
  sessions: readonly Session[],
  alsoRemoves?: ReadonlyMap<Session, string>,
): Question {
  const anyLive = sessions.some((session) => session.state === 'live');
  return {
    kind: 'purge',
    message: `Permanently erase ${countOf(sessions.length, 'session')}?`,
    consequence: `This cannot be undone. In all: ${totalOf(sessions)}.`,
    lines: sessions.map((session) => {
      const [line, more] = [datedLine(session), alsoRemoves?.get(session)];
      return more ? oneLine(`${line} · also removes ${more}`) : line;
    }),
    action: anyLive ? 'Delete Permanently' : 'Purge',
    irreversible: true,
  };
}

export function discardQuestion(unsaved: readonly { session: Session; work: string }[]): Question {
  const [subject, them] =
    unsaved.length === 1
      ? ['A worktree holds', 'it']
      : [`${unsaved.length} worktrees hold`, 'them'];
  return {
    kind: 'discard',
    message: `${subject} work that is saved nowhere else. Remove ${them} too?`,
    consequence: `That work is lost for good. If you keep ${them}, the rest of the purge goes ahead.`,
    lines: unsaved.map(({ session, work }) => lineOf(session, work)),
    action: 'Discard Work',
    irreversible: true,
    mustBeRead: true,
  };
}

export function stopQuestion(
  inUse: readonly { session: Session; fate: string }[],
  endsProcess: boolean,
): Question {
  const subject = inUse.length === 1 ? 'This session is' : `${inUse.length} sessions are`;
  return {
    kind: 'stop',
    message: `${subject} in use. ${endsProcess ? 'Stop and delete?' : 'Delete anyway?'}`,
    consequence: endsProcess
      ? 'Work in progress is lost. Nothing moves unless it stops within 15 seconds.'
      : 'If the agent still has it open, what it writes from now on may be lost.',
    lines: inUse.map(({ session, fate }) => oneLine(`${datedLine(session)} · ${fate}`)),
    action: endsProcess ? 'Stop and Delete' : 'Delete Anyway',
    irreversible: true,
  };
}

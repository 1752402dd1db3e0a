import { isEarlierVersion, type Rewriting, type Session, type SweepChange } from '../model/result';
import { sum } from '../system/collections';
import { abbreviateHome, type Machine } from '../system/environment';
import { titleMasker } from '../system/masking';
import { countOf, formatBytes, formatDate, oneLine } from '../system/text';
import type { Question } from './controls';
import { describeRewriting, describeSweepChange, totalOf } from './wording';

// Every question that the core puts to a person.

/** The title is masked, and quoted as JSON so that it cannot pose as the facts after it. */
async function linesOf(items: readonly (readonly [Session, fact: string])[]): Promise<string[]> {
  const mask = await titleMasker(items.map(([{ title }]) => title));
  return items.map(([{ title, agentName, sessionId }, fact]) =>
    oneLine(`${JSON.stringify(mask(title))} · ${agentName} · ${sessionId} · ${fact}`),
  );
}

function dated(session: Session, more?: string): [Session, fact: string] {
  const { deletedAt, updatedAt, bytes, subagents = [], problem } = session;
  const facts = [
    deletedAt ? `deleted ${formatDate(deletedAt)}` : `last used ${formatDate(updatedAt)}`,
    isEarlierVersion(session) && 'an earlier version',
    formatBytes(bytes),
    subagents.length > 0 && `with ${countOf(subagents.length, 'subagent')}`,
    problem,
    more,
  ];
  return [session, facts.filter(Boolean).join(' · ')];
}

export async function deleteQuestion(sessions: readonly Session[]): Promise<Question> {
  return {
    kind: 'delete',
    message: `Move ${countOf(sessions.length, 'session')} to the trash?`,
    consequence: `In all: ${totalOf(sessions)}. Restore gives a session back until it is purged. Only the purge frees its space.`,
    lines: await linesOf(sessions.map((session) => dated(session))),
    action: 'Move to Trash',
    irreversible: false,
  };
}

export async function scheduleQuestion(sessions: readonly Session[]): Promise<Question> {
  return {
    kind: 'delete',
    message: 'Move this session to the trash once it has closed?',
    consequence: 'Until then you can cancel that, and afterwards restore it.',
    lines: await linesOf(sessions.map((each) => dated(each, each.pinned ? 'pinned' : undefined))),
    action: 'Delete When Closed',
    irreversible: false,
  };
}

export async function retentionQuestion(
  days: number,
  sessions: readonly Session[],
  pinned: number,
): Promise<Question> {
  const now =
    sessions.length === 0
      ? 'Nothing is that old yet.'
      : `${countOf(sessions.length, 'session')} would move now.`;
  const skipped = pinned > 0 ? ` (${pinned} now)` : '';
  return {
    kind: 'delete',
    message: `From now on, move sessions unused for ${countOf(days, 'day')} to the trash? ${now}`,
    consequence: `Pinned sessions${skipped} and sessions in use are skipped. The trash is never emptied without asking.`,
    lines: await linesOf(sessions.map((session) => dated(session))),
    action: 'Turn On',
    irreversible: false,
  };
}

export function sweepQuestion(
  agentName: string,
  stop: boolean,
  changes: readonly SweepChange[],
): Question {
  return {
    kind: 'setting',
    message: stop
      ? `Stop ${agentName} from erasing old sessions?`
      : `Let ${agentName} erase old sessions again?`,
    consequence: stop
      ? 'Nothing else in the file changes, and you can put it back. A running agent may keep the old value until it restarts.'
      : `${agentName} may erase the sessions that are too old as soon as it next starts.`,
    lines: changes.map(describeSweepChange),
    action: stop ? 'Change the Setting' : 'Put It Back',
    irreversible: false,
  };
}

/** `alsoRemoves` names, for some of the sessions, what goes with them outside the agent's store. */
export async function purgeQuestion(
  sessions: readonly Session[],
  alsoRemoves?: ReadonlyMap<Session, string>,
): Promise<Question> {
  const anyLive = sessions.some((session) => session.state === 'live');
  return {
    kind: 'purge',
    message: `Permanently erase ${countOf(sessions.length, 'session')}?`,
    consequence: `This cannot be undone. In all: ${totalOf(sessions)}.`,
    lines: await linesOf(
      sessions.map((session) => {
        const more = alsoRemoves?.get(session);
        return dated(session, more && `also removes ${more}`);
      }),
    ),
    action: anyLive ? 'Delete Permanently' : 'Purge',
    irreversible: true,
  };
}

export async function redactQuestion(
  sessions: readonly (Session & Rewriting)[],
): Promise<Question> {
  const places = sum(sessions.map((each) => each.places ?? 0));
  const backups = sum(sessions.map((each) => each.fileBackups ?? 0));
  const warning =
    backups > 0
      ? ` It changes ${countOf(backups, 'file backup')}: a rewind would write the placeholder into your project.`
      : '';
  return {
    kind: 'redact',
    message: `Overwrite secrets in ${countOf(places, 'place')} of ${countOf(sessions.length, 'session')}?`,
    consequence: `This cannot be undone.${warning} The rest of each conversation stays.`,
    lines: await linesOf(sessions.map((session) => [session, describeRewriting(session)])),
    action: 'Redact',
    irreversible: true,
  };
}

export async function shrinkQuestion(
  sessions: readonly (Session & Rewriting)[],
): Promise<Question> {
  const saved = sum(sessions.map((each) => each.savedBytes ?? 0));
  const sizesOf = ({ bytes, savedBytes = 0 }: Session & Rewriting): string =>
    `from ${formatBytes(bytes)} to ${formatBytes(bytes - savedBytes)}`;
  return {
    kind: 'shrink',
    message: `Shrink ${countOf(sessions.length, 'session')} by ${formatBytes(saved)}?`,
    consequence:
      'Old images and long tool output are dropped. Every word said stays, and so do the last few turns. ' +
      'The original goes to the trash, whole, and only its purge frees the space.',
    lines: await linesOf(sessions.map((session) => [session, sizesOf(session)])),
    action: 'Shrink',
    irreversible: false,
  };
}

export async function relinkQuestion(
  machine: Machine,
  { from, to }: { from: string; to: string },
  sessions: readonly Session[],
  alsoMoves: readonly { from: string; to: string }[],
): Promise<Question> {
  const memory =
    alsoMoves.length > 0
      ? ` ${countOf(alsoMoves.length, 'file')} of the agents’ project memory and history ${alsoMoves.length === 1 ? 'goes' : 'go'} along.`
      : '';
  return {
    kind: 'move',
    message: oneLine(
      `Relink ${countOf(sessions.length, 'session')} from ${abbreviateHome(machine, from)} to ${abbreviateHome(machine, to)}?`,
    ),
    consequence: `Their agents will then list and continue them there.${memory} Nothing is overwritten, and you can undo it.`,
    lines: [
      ...(await linesOf(sessions.map((each) => [each, `last used ${formatDate(each.updatedAt)}`]))),
      ...alsoMoves.map((each) => oneLine(`Also moves ${abbreviateHome(machine, each.from)}`)),
    ],
    action: 'Relink',
    irreversible: false,
  };
}

export async function packQuestion(sessions: readonly (Session & Rewriting)[]): Promise<Question> {
  return {
    kind: 'move',
    message: `${countOf(sessions.length, 'session')} ${sessions.length === 1 ? 'holds' : 'hold'} secrets. Pack anyway?`,
    consequence: 'The archive is not encrypted, and no purge or redaction reaches it.',
    lines: await linesOf(sessions.map((session) => [session, describeRewriting(session)])),
    action: 'Pack Anyway',
    irreversible: false,
  };
}

export async function unpackQuestion(sessions: readonly Session[]): Promise<Question> {
  return {
    kind: 'move',
    message: `Unpack ${countOf(sessions.length, 'session')}?`,
    consequence:
      'A session that is here already stays as it is. An agent follows what a conversation tells it, so resume only those that you trust.',
    lines: await linesOf(sessions.map((session) => dated(session))),
    action: 'Unpack',
    irreversible: false,
  };
}

export async function discardQuestion(
  unsaved: readonly { session: Session; work: string }[],
): Promise<Question> {
  const [subject, them] =
    unsaved.length === 1
      ? ['A worktree holds', 'it']
      : [`${unsaved.length} worktrees hold`, 'them'];
  return {
    kind: 'discard',
    message: `${subject} work that is saved nowhere else. Remove ${them} too?`,
    consequence: `That work is lost for good. If you keep ${them}, the rest of the purge goes ahead.`,
    lines: await linesOf(unsaved.map(({ session, work }) => [session, work])),
    action: 'Discard Work',
    irreversible: true,
    mustBeRead: true,
  };
}

export async function stopQuestion(
  inUse: readonly { session: Session; fate: string }[],
  endsProcess: boolean,
  killsAtOnce = false,
): Promise<Question> {
  const loss = killsAtOnce
    ? 'Work in progress is lost: Windows ends the program at once, with no time to save.'
    : 'Work in progress is lost.';
  const subject = inUse.length === 1 ? 'This session is' : `${inUse.length} sessions are`;
  return {
    kind: 'stop',
    message: `${subject} in use. ${endsProcess ? 'Stop and delete?' : 'Delete anyway?'}`,
    consequence: endsProcess
      ? `${loss} Nothing moves unless it stops within 15 seconds.`
      : 'If the agent still has it open, what it writes from now on may be lost.',
    lines: await linesOf(inUse.map(({ session, fate }) => dated(session, fate))),
    action: endsProcess ? 'Stop and Delete' : 'Delete Anyway',
    irreversible: true,
  };
}

import type { Message } from '../model/message';
import type {
  AtRisk,
  Outcome,
  Rewriting,
  Session,
  SweepChange,
  TrashedBecause,
} from '../model/result';
import { groupBy, sum } from '../system/collections';
import { countOf, formatBytes, formatDate, oneLine, shorten } from '../system/text';
import type { Question } from './controls';

// How every surface puts outcomes and messages into words.

export const LONGEST_TITLE = 200;

export const VERDICTS: Record<Outcome['outcome'], string> = {
  deleted: 'Moved to the trash',
  already_tombstoned: 'Already in the trash',
  restored: 'Restored',
  already_active: 'Already live',
  purged: 'Purged',
  purged_with_blob_cleanup_failures: 'Purged, but a shared file is left',
  scheduled: 'Goes to the trash once it has closed',
  redacted: 'Redacted',
  shrunk: 'Shrunk',
  relinked: 'Relinked',
  packed: 'Packed',
  unpacked: 'Unpacked',
  skipped: 'Skipped',
  failed: 'Failed',
};

export const ROTATE =
  'Nothing here can take a key back from the provider that it was sent to. Rotate each key.';

export const SCAN_LIMITS =
  'A scan knows the common formats, and values beside names such as “password”. It cannot find a ' +
  'secret with neither, or one in an image, an archive, or encoded or encrypted text.';

const SPEAKERS: Record<Message['role'], string> = {
  user: 'You',
  assistant: 'Agent',
  thinking: 'Thinking',
  'tool-call': 'Tool call',
  'tool-result': 'Tool result',
  note: 'Note',
};

type Voice = Pick<Message, 'role' | 'tool' | 'subagent' | 'undone'>;

export function headingOf({ role, tool, subagent }: Voice): string {
  // A subagent's prompts come from its parent.
  if (subagent !== undefined && role === 'user') return 'Task';
  return tool ? `${SPEAKERS[role]}: ${oneLine(tool)}` : SPEAKERS[role];
}

/** What sets a message apart from the conversation as it went on. Empty for most. */
export function asideOf({ subagent, undone }: Voice): string {
  const marks = [undone && 'Undone', subagent !== undefined && `Subagent ${oneLine(subagent)}`];
  return marks.filter(Boolean).join(' · ');
}

/** A heading that can stand without a fold around it, with the message's time. */
export function fullHeadingOf(message: Voice & Pick<Message, 'at'>): string {
  const time = message.at !== undefined && formatDate(new Date(message.at).toISOString());
  return [headingOf(message), asideOf(message), time].filter(Boolean).join(' · ');
}

export function factsLineOf({ agentName, cwd, branch, sessionId, updatedAt }: Session): string {
  const facts = [
    agentName,
    cwd,
    branch && `branch ${branch}`,
    sessionId,
    `last used ${formatDate(updatedAt)}`,
  ];
  return oneLine(facts.filter(Boolean).join(' · '));
}

/** The person's and the agent's own words, as against the work between them. */
export function isSpoken({ role }: Voice): boolean {
  return role === 'user' || role === 'assistant';
}

/** When its agent may remove it by itself, if that is soon. */
export function expiryOf({ sweepsAt }: Session, now: Date): string | undefined {
  if (sweepsAt === undefined) return undefined;
  return `expires ${Date.parse(sweepsAt) < now.getTime() ? 'any time' : formatDate(sweepsAt).slice(0, 10)}`;
}

export function describeSweepChange({ path, setting, from, to }: SweepChange): string {
  const spelled = (value: unknown): string =>
    value === undefined ? 'not set' : JSON.stringify(value);
  return oneLine(`In ${path}, ${setting} goes from ${spelled(from)} to ${spelled(to)}`);
}

/** Why it is in the trash, if nobody deleted it. */
export function causeOf({ trashedBecause }: Session): string | undefined {
  return trashedBecause && (trashedBecause === 'vanished' ? 'vanished' : 'earlier version');
}

export function explainExpiry(session: Session): string | undefined {
  if (session.sweepsAt === undefined) return undefined;
  const then = session.protected ? 'It then turns up in the Trash.' : 'Pin it to keep it.';
  return `${session.agentName} may remove it from ${formatDate(session.sweepsAt)}. ${then}`;
}

const CAUSES: Record<TrashedBecause, string> = {
  vanished: 'Something else removed this session.',
  truncated: 'This is an earlier, longer version of a session that was cut short.',
  shrunk: 'This is the session as it was before it was shrunk.',
};

export function explainCause({ trashedBecause }: Session): string | undefined {
  return trashedBecause && CAUSES[trashedBecause];
}

export function describeRisk(
  { agentName, sessions }: AtRisk,
  when = 'in the next 30 days',
): string {
  return `${agentName} will erase ${countOf(sessions, 'session')} ${when}.`;
}

/** What became of sessions that came to the trash from their safety copies: a line for each agent and cause. */
export function describeLosses(sessions: readonly Session[]): string[] {
  const alike = groupBy(sessions, ({ agent, trashedBecause }) => `${agent} ${trashedBecause}`);
  return [...alike.values()].map((own) => {
    const { agentName, trashedBecause } = own[0] as Session;
    const [count, isOne] = [countOf(own.length, 'session'), own.length === 1];
    return trashedBecause === 'truncated'
      ? `${count} of ${agentName} ${isOne ? 'was' : 'were'} cut short. The longer ${isOne ? 'version is' : 'versions are'} in the Trash.`
      : `${agentName} removed ${count}. ${isOne ? 'It is' : 'They are'} in the Trash.`;
  });
}

/** Such as "2 sessions with 37 subagents, 1.2 MB". */
export function totalOf(sessions: readonly Session[]): string {
  const subagents = sum(sessions.map((session) => session.subagents?.length ?? 0));
  const along = subagents > 0 ? ` with ${countOf(subagents, 'subagent')}` : '';
  return `${countOf(sessions.length, 'session')}${along}, ${formatBytes(sum(sessions.map(({ bytes }) => bytes)))}`;
}

/** Why a session cannot be given this name, if it cannot. */
export function problemWithName(name: string): string | undefined {
  const { length } = oneLine(name);
  return length > LONGEST_TITLE
    ? `A name has at most ${LONGEST_TITLE} characters. This has ${length}.`
    : undefined;
}

/**
 * Puts titles in place of the ids in a reason, for a person. An id that is a part of a path stays.
 * Result fields keep their ids, since a caller may write them into a transcript of its own.
 */
export function withTitles(text: string, titleOf: (id: string) => string | undefined): string {
  return text.replace(
    /(?<=^|[\s(])"?([\w-]{8,})"?(?=$|[\s),;]|[.:](?:\s|$))/g,
    (word, id: string) => {
      const title = titleOf(id);
      return title === undefined ? word : quotedTitle(title);
    },
  );
}

export function quotedTitle(title: string): string {
  return `“${shorten(oneLine(title), 60)}”`;
}

/** A question's lines about the sessions that it leaves out, under a heading. Beyond `most` they are counted. */
export function describeLeftOut({ leftOut = [] }: Question, most = Infinity): string[] {
  if (leftOut.length === 0) return [];
  const more = leftOut.length > most ? [`And ${leftOut.length - most} more.`] : [];
  const heading = `${countOf(leftOut.length, 'other session')} will stay as ${leftOut.length === 1 ? 'it is' : 'they are'}:`;
  return [heading, ...leftOut.slice(0, most), ...more];
}

export function nameOf({ title, sessionId }: Pick<Outcome, 'title' | 'sessionId'>): string {
  return oneLine(title === undefined ? sessionId : `${JSON.stringify(title)} (${sessionId})`);
}

export function describeSecret({ kind, masked }: { kind: string; masked: string }): string {
  return oneLine(`${kind}: ${masked}`);
}

const MOST_SECRETS_NAMED = 5;

/** Such as "github: ghp_•••• in 7 places", or "290 MB smaller". */
export function describeRewriting({
  secrets = [],
  places,
  fileBackups,
  savedBytes,
  movedTo,
}: Rewriting): string {
  if (movedTo !== undefined) return oneLine(`to ${movedTo}`);
  if (savedBytes !== undefined) return `${formatBytes(savedBytes)} smaller`;
  if (places === undefined && secrets.length === 0) return '';
  const more = secrets.length - MOST_SECRETS_NAMED;
  const named = secrets.slice(0, MOST_SECRETS_NAMED).map(describeSecret).join(', ');
  const backups = fileBackups ? `, with ${countOf(fileBackups, 'file backup')}` : '';
  const all = `${named}${more > 0 ? ` and ${more} more` : ''}`;
  return places === undefined ? `holds ${all}` : `${all} in ${countOf(places, 'place')}${backups}`;
}

const IN_TRASH: Partial<Record<Outcome['outcome'], string>> = {
  restored: 'What did not go back is in',
  shrunk: 'The original is in',
  unpacked: 'What did not go in is in',
};

/** What became of the places in an outcome's `remaining`, unless they simply stayed. */
export const NOT_DONE: Partial<Record<Outcome['outcome'], string>> = {
  restored: 'Not put back',
  relinked: 'Not changed',
  packed: 'Left out',
  unpacked: 'Left out',
};

/** A headline, and indented lines with whatever else the person should know. */
export function describeOutcome(outcome: Outcome): string[] {
  const { files, bytes = 0, code, reason, trashedTo, remaining = [], cleanupPending } = outcome;
  const { deletedAgents = [] } = outcome;
  const size = files === undefined ? '' : `, ${countOf(files, 'file')}, ${formatBytes(bytes)}`;
  const details = [
    describeRewriting(outcome),
    reason && (code ? `${reason} [${code}]` : reason),
    deletedAgents.length > 0 && `With ${countOf(deletedAgents.length, 'subagent')}`,
    trashedTo && `${IN_TRASH[outcome.outcome] ?? 'Now in'} ${trashedTo}`,
    ...remaining.flatMap(({ path, why }) => [
      `${NOT_DONE[outcome.outcome] ?? 'Still there'}: ${path}`,
      why,
    ]),
    cleanupPending && 'The rest of the cleanup will be retried.',
  ];
  return [
    `${VERDICTS[outcome.outcome]}: ${nameOf(outcome)}${size}`,
    ...details.flatMap((detail) => (detail ? `  ${oneLine(detail)}` : [])),
  ];
}

import { countOf, formatDate, oneLine } from '../system/text';
import type { Answer, Hit, Session } from './results';

export interface Question {
  kind: 'delete' | 'stop' | 'purge' | 'discard';
  message: string;
  /** What follows from a yes. */
  consequence: string;
  /** One line for each session. Every line must reach the person, unshortened. */
  lines: string[];
  /** The label of the button that says yes. */
  action: string;
  /** If so, the default answer must be no. */
  irreversible: boolean;
}

export type Confirm = (question: Question, signal?: AbortSignal) => Promise<Answer>;

export interface Progress {
  message: string;
  done: number;
  total: number;
}

export type EditorAction = 'release' | 'reopen';

/** How a caller takes part in a change. */
export interface Controls {
  confirm?: Confirm;
  signal?: AbortSignal;
  /** A purge answers only once it has tried to remove its worktrees, not before. */
  waitForCleanup?: boolean;
  progress?: (progress: Progress) => void;
  /** Gets each hit of a search as it is found. */
  found?: (hit: Hit) => void;
  /** Has the editor delete one of its own sessions, after asking, or load a restored one. */
  editor?: (action: EditorAction, resource: string) => Promise<void>;
}

/** An abort is `cancelled` at once, and a yes that comes after it does nothing. */
export async function ask({ confirm, signal }: Controls, question: Question): Promise<Answer> {
  if (signal?.aborted) return 'cancelled';
  if (!confirm) return 'unavailable';
  const answer = await new Promise<Answer>((resolve, reject) => {
    const abort = (): void => resolve('cancelled');
    signal?.addEventListener('abort', abort);
    confirm(question, signal)
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener('abort', abort));
  });
  return signal?.aborted ? 'cancelled' : answer;
}

/** Returns a function to call each time one of `total` sessions is done. */
export function counter({ progress }: Controls, message: string, total: number): () => void {
  let done = 0;
  progress?.({ message, done, total });
  return () => progress?.({ message, done: ++done, total });
}

/** The title is quoted as JSON, so that it cannot pose as the facts after it. */
function lineOf({ title, agentName, sessionId }: Session, fact: string): string {
  return oneLine(`${JSON.stringify(title)} · ${agentName} · ${sessionId} · ${fact}`);
}

function datedLines(sessions: readonly Session[]): string[] {
  return sessions.map((session) =>
    session.deletedAt
      ? lineOf(session, `deleted ${formatDate(session.deletedAt)}`)
      : lineOf(session, `last used ${formatDate(session.updatedAt)}`),
  );
}

export function deleteQuestion(sessions: readonly Session[]): Question {
  return {
    kind: 'delete',
    message: `Move ${countOf(sessions.length, 'session')} to the trash?`,
    consequence: 'Restore gives a session back until it is purged. Only the purge frees its space.',
    lines: datedLines(sessions),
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
    lines: datedLines(sessions),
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
    consequence: 'This cannot be undone.',
    lines: datedLines(sessions).map((line, index) => {
      const more = alsoRemoves?.get(sessions[index] as Session);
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
    lines: inUse.map(({ session, fate }) => lineOf(session, fate)),
    action: endsProcess ? 'Stop and Delete' : 'Delete Anyway',
    irreversible: true,
  };
}

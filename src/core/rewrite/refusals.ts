import type { Caller } from '../../model/agent';
import type { Outcome, Session } from '../../model/result';
import { callerTest } from '../catalog/caller';
import type { LiveEntry } from '../catalog/entry';
import type { Context } from '../context';
import { refusedAsInUse } from '../delete/in-use';
import { failed, skipped } from '../outcomes';

/** Builds a function that refuses a session in use: its agent has the old text in memory, and would write it again. */
export async function useRefuser(
  context: Context,
  entries: readonly LiveEntry[],
  caller: Caller | undefined,
): Promise<(entry: LiveEntry) => Outcome | undefined> {
  const isCallersOwn = await callerTest(context, entries, caller);
  return (entry) => {
    if (isCallersOwn(entry))
      return failed(
        entry.session,
        'session/delete-live',
        'This request comes from inside that session. Try again from outside, once it has ended.',
      );
    return entry.session.activity === 'closed'
      ? undefined
      : refusedAsInUse(entry, 'Close it there, then try again.');
  };
}

export function unsupported(session: Session, verb: string, instead: string): Outcome {
  return skipped(
    session,
    'session/unsupported',
    `${session.agentName}'s sessions cannot be ${verb}. ${instead}`,
  );
}

export function changedSinceQuestion(session: Session): Outcome {
  return skipped(
    session,
    'session/rewrite-failed',
    'It has changed or moved since the question, and was left as it is. Try again.',
  );
}

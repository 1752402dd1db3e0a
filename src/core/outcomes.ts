import type { Code, Confirmation, Outcome, Result } from '../model/result';
import { messageOf } from '../system/errors';

/** A failure with a public code, and a message that says what to do next. */
export class RegistryError extends Error {
  constructor(
    readonly code: Code,
    message: string,
  ) {
    super(message);
  }
}

export type Subject = Pick<Outcome, 'sessionId' | 'agent' | 'title' | 'deletionId'>;

export function outcomeOf(subject: Subject, outcome: Outcome['outcome']): Outcome {
  const { sessionId, agent, title, deletionId } = subject;
  return {
    sessionId,
    ...(agent && { agent }),
    ...(title && { title }),
    ...(deletionId && { deletionId }),
    outcome,
  };
}

export function failed(subject: Subject, code: Code, reason: string): Outcome {
  return { ...outcomeOf(subject, 'failed'), code, reason };
}

/** For an error that came before any change, or whose changes were taken back. */
export function failedUnchanged(subject: Subject, code: Code, error: unknown): Outcome {
  return failed(subject, code, `${messageOf(error)}. The session is as it was.`);
}

export function skipped(subject: Subject, code: Code, reason: string): Outcome {
  return { ...outcomeOf(subject, 'skipped'), code, reason };
}

export function cancelled(subject: Subject): Outcome {
  return skipped(subject, 'session/cancelled', 'Cancelled. This session was not changed.');
}

/** Keeps a `RegistryError`'s own code. */
export function failedWith(subject: Subject, error: unknown, fallback: Code): Outcome {
  return failed(subject, error instanceof RegistryError ? error.code : fallback, messageOf(error));
}

export function isDone({ outcome }: Outcome): boolean {
  return outcome !== 'failed' && outcome !== 'skipped';
}

export function mayProceed(confirmation: Confirmation): boolean {
  return confirmation === 'accepted' || confirmation === 'not_needed';
}

export function resultOf(
  confirmation: Confirmation,
  previewed: readonly { sessionId: string }[],
  outcomes: Outcome[],
): Result {
  return {
    confirmation,
    previewCount: previewed.length,
    previewedSessionIds: previewed.map((session) => session.sessionId),
    outcomes,
  };
}

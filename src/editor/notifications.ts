import * as vscode from 'vscode';
import { isDone, RegistryError, type Subject } from '../core/outcomes';
import { describeOutcome } from '../core/wording';
import type { Outcome, Result } from '../model/result';
import { sum, unique } from '../system/collections';
import { messageOf } from '../system/errors';
import { countOf, formatBytes, shorten } from '../system/text';
import { forNotification } from './escape';
import type { Services } from './services';

const NAMED_FAILURES = 3;

type Actions = Record<string, () => unknown>;

/** What a notification can offer to do next. */
export interface FollowUps {
  undo(deleted: readonly Subject[]): Promise<void>;
  displace(conflicts: Outcome[]): Promise<void>;
  deleteWithForks(refused: Outcome[]): Promise<void>;
}

/** Never awaited by a command: a notification resolves only when it is closed. */
export function notify(
  services: Services,
  level: 'Information' | 'Warning' | 'Error',
  text: string,
  actions: Actions = {},
): void {
  const shown = vscode.window[`show${level}Message`](
    forNotification(text),
    ...Object.keys(actions),
  );
  Promise.resolve(shown)
    .then((choice) => choice && actions[choice]?.())
    .catch((error: unknown) => notifyError(services, error));
}

export function notifyError(services: Services, error: unknown): void {
  if (!(error instanceof RegistryError)) services.log.error(messageOf(error));
  notify(services, 'Error', messageOf(error), { 'Show Log': () => services.log.show() });
}

/** Says what a change did: one notification for what worked, and one for what did not. */
export function announce(
  services: Services,
  { outcomes, warnings = [] }: Result,
  followUps: FollowUps,
): void {
  const having = (...kinds: Outcome['outcome'][]): Outcome[] =>
    outcomes.filter(({ outcome }) => kinds.includes(outcome));
  const details = (shown: Outcome[]): Actions => ({
    Details: () => services.reports.open('Session Registry', shown.flatMap(describeOutcome)),
  });

  offerUndo(services, having('deleted'), followUps);
  const incomplete = having('deleted').filter(({ reason, remaining }) => reason ?? remaining);
  if (incomplete.length > 0)
    notify(
      services,
      'Warning',
      `Part of ${subjectOf(incomplete)} stayed in place.`,
      details(incomplete),
    );

  for (const warning of warnings.filter((each) => !services.model.current?.warnings.includes(each)))
    notify(services, 'Warning', warning);

  const restored = having('restored');
  const partial = restored.filter(({ reason }) => reason);
  if (partial.length > 0)
    notify(
      services,
      'Warning',
      `Restored ${subjectOf(restored)}. ${partial[0]?.reason}`,
      details(partial),
    );
  else if (restored.length > 0) notify(services, 'Information', `Restored ${subjectOf(restored)}.`);

  const purged = having('purged', 'purged_with_blob_cleanup_failures');
  if (purged.length > 0) {
    const text = `Purged ${countOf(purged.length, 'session')} (${formatBytes(sum(purged.map(({ bytes = 0 }) => bytes)))}).`;
    const places = unique(
      purged.flatMap(({ remaining = [] }) => remaining.map(({ path }) => path)),
    );
    const caveat =
      places.length > 0
        ? `Some text remains in ${countOf(places.length, 'other place')}.`
        : purged.find(({ reason }) => reason)?.reason;
    if (caveat) notify(services, 'Warning', `${text} ${caveat}`, details(purged));
    else notify(services, 'Information', text);
  }

  const undone = outcomes.filter(
    (outcome) => !isDone(outcome) && outcome.code !== 'session/cancelled',
  );
  if (undone.length > 0) {
    const named = undone
      .slice(0, NAMED_FAILURES)
      .map((outcome) => `${subjectOf([outcome])}: ${outcome.reason}`);
    const more =
      undone.length > NAMED_FAILURES ? ` And ${undone.length - NAMED_FAILURES} more.` : '';
    const needed = undone.filter(({ dependents, deletionId }) => dependents && !deletionId);
    const conflicts = undone.filter(({ blockedBy }) => blockedBy);
    notify(services, having('failed').length > 0 ? 'Error' : 'Warning', named.join(' ') + more, {
      ...(conflicts.length > 0 && {
        'Trash the Newcomer and Restore': () => followUps.displace(conflicts),
      }),
      ...(needed.length > 0 && { 'Delete Together…': () => followUps.deleteWithForks(needed) }),
      ...details(undone),
    });
  }
}

export function offerUndo(
  services: Services,
  deleted: readonly Subject[],
  followUps: FollowUps,
  agent?: string,
): void {
  if (deleted.length === 0) return;
  const text = `${agent ? `${agent} moved` : 'Moved'} ${subjectOf(deleted)} to the Trash view.`;
  notify(services, 'Information', text, { Undo: () => followUps.undo(deleted) });
}

function subjectOf(outcomes: readonly Subject[]): string {
  const [only] = outcomes;
  if (!only || outcomes.length > 1) return countOf(outcomes.length, 'session');
  return `“${shorten(only.title ?? only.sessionId, 60)}”`;
}

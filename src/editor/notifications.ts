import * as vscode from 'vscode';
import { RegistryError, type Subject } from '../core/outcomes';
import { quotedTitle } from '../core/wording';
import { messageOf } from '../system/errors';
import { countOf } from '../system/text';
import { forNotification } from './escape';
import type { Services } from './services';

/** A notification's buttons, by their labels. */
export type Actions = Record<string, () => unknown>;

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

export function subjectOf(sessions: readonly Subject[]): string {
  const [only] = sessions;
  if (!only || sessions.length > 1) return countOf(sessions.length, 'session');
  return quotedTitle(only.title ?? only.sessionId);
}

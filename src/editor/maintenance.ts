import type * as vscode from 'vscode';
import { messageOf } from '../system/errors';
import type { Services } from './services';

const EVERY_MS = 5 * 60_000;

/** Recovers from a crash at start, and retries pending cleanups from then on. */
export function keepMaintained({ registry, model, log }: Services): vscode.Disposable {
  const maintain = (): Promise<void> =>
    registry.maintain().catch((error: unknown) => log.warn(messageOf(error)));
  // After activation has returned. The first refresh gives the Trash its badge.
  const first = setTimeout(() => void maintain().then(() => model.refresh()), 0);
  const later = setInterval(() => void maintain(), EVERY_MS);
  return {
    dispose() {
      clearTimeout(first);
      clearInterval(later);
    },
  };
}

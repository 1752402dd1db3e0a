import * as vscode from 'vscode';
import { BY_SCHEDULE, followSchedule } from '../core/delete/follow-schedule';
import { messageOf } from '../system/errors';
import { tendConnections } from './agents/connect';
import { announceWindow } from './agents/presence';
import { offerUndo } from './announce';
import { Changes } from './changes';
import { runRetention } from './retention';
import type { Services } from './services';

const MAINTENANCE_MS = 5 * 60_000;
/** Retention lists every store, so it runs at the first upkeep and then about hourly. */
const UPKEEPS_PER_RETENTION = 12;

/** The work that can wait until activation has returned, and the upkeep that repeats from then on. */
export function startUp(services: Services): vscode.Disposable {
  const { registry, model, log, extension } = services;
  const attempt = (work: Promise<unknown>): void =>
    void work.catch((error: unknown) => log.warn(messageOf(error)));
  const first = setTimeout(() => {
    // The first refresh gives the Trash its badge.
    attempt(registry.maintain().then(() => model.refresh()));
    attempt(announceWindow(services).then((presence) => extension.subscriptions.push(presence)));
    attempt(tendConnections(services));
  }, 0);
  let upkeeps = 0;
  const later = setInterval(() => {
    attempt(registry.maintain());
    if (upkeeps++ % UPKEEPS_PER_RETENTION === 0) attempt(runRetention(services));
  }, MAINTENANCE_MS);
  const ended = new AbortController();
  void followSchedule(
    () => registry.deleteScheduled(),
    ({ outcomes }) => {
      const deleted = outcomes.filter(({ outcome }) => outcome === 'deleted');
      offerUndo(services, deleted, new Changes(services), BY_SCHEDULE);
    },
    ended.signal,
  );
  return new vscode.Disposable(() => {
    ended.abort();
    clearTimeout(first);
    clearInterval(later);
  });
}

import * as vscode from 'vscode';
import { countOf } from '../system/text';
import { Changes } from './changes';
import { confirmWithModal } from './modal';
import { notify } from './notifications';
import { showDetails } from './pages/details';
import { askForDays } from './pickers';
import type { Services } from './services';
import { changeSetting, setting } from './settings';

const SUGGESTED_DAYS = 90;

/** Only changes the setting. Whoever changes that is asked by `runRetention`. */
export async function setUpRetention(): Promise<void> {
  const prompt =
    'Move sessions to the Trash once they are unused for this many days. 0 turns it off.';
  const days = await askForDays(prompt, setting('retentionDays') || SUGGESTED_DAYS, 0);
  if (days !== undefined) await changeSetting('retentionDays', days || undefined);
}

export async function runRetention(services: Services): Promise<void> {
  // Every window sees the setting change, and only the one in use should ask.
  const confirm = vscode.window.state.focused ? confirmWithModal : undefined;
  const { confirmation, outcomes } = await services.registry.retain(undefined, { confirm });
  if (confirmation === 'declined' || confirmation === 'cancelled') {
    const days = await services.registry.approvedRetention();
    await services.registry.configure({ key: 'retentionDays', value: days });
    await changeSetting('retentionDays', days);
    const kept = days === undefined ? 'off' : `at ${countOf(days, 'day')}`;
    return notify(services, 'Information', `Retention stays ${kept}.`);
  }
  const moved = outcomes.filter(({ outcome }) => outcome === 'deleted');
  const failed = outcomes.filter(({ outcome }) => outcome === 'failed');
  const pinned = outcomes.filter(({ code }) => code === 'session/pinned');
  if (confirmation !== 'accepted' && moved.length + failed.length === 0) return;
  await services.model.refresh();
  const changes = new Changes(services);
  const report = [
    moved.length > 0
      ? `Retention moved ${countOf(moved.length, 'unused session')} to the Trash.`
      : 'Retention is on.',
    pinned.length > 0 && `It skipped ${countOf(pinned.length, 'pinned session')}.`,
    failed.length > 0 && `It could not move ${countOf(failed.length, 'session')}.`,
  ];
  notify(
    services,
    failed.length > 0 ? 'Warning' : 'Information',
    report.filter(Boolean).join(' '),
    {
      ...(moved.length > 0 && { Undo: () => changes.undo(moved) }),
      ...(outcomes.length > 0 && {
        Details: () =>
          showDetails(services, outcomes, (copy) => changes.delete([copy], { purge: true })),
      }),
    },
  );
}

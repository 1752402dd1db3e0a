import * as vscode from 'vscode';
import { DAY_MS } from '../system/time';
import { notify } from './notifications';
import { bytesOf, totalOf } from './sidebar/sizes';
import type { Services } from './services';
import { changeSetting, setting } from './settings';

const REMINDED_AT = 'trashRemindedAt';
const QUIET_MS = 7 * DAY_MS;

/** Says, at most once a week, that the Trash has grown large. */
export function remindOfTrash(services: Services): vscode.Disposable {
  const memory = services.extension.globalState;
  return services.model.onDidChange(() => {
    const limit = (setting('trashReminderMB') ?? 0) * 1e6;
    const trashed = services.model.current?.trashed ?? [];
    if (limit <= 0 || bytesOf(trashed) < limit) return;
    if (Date.now() - memory.get(REMINDED_AT, 0) < QUIET_MS) return;
    void memory.update(REMINDED_AT, Date.now());
    notify(
      services,
      'Information',
      `The Trash holds ${totalOf(trashed)}. Only a purge frees that space.`,
      {
        'Empty Trash…': () => vscode.commands.executeCommand('sessionRegistry.emptyTrash'),
        'Do Not Remind Me': () => changeSetting('trashReminderMB', 0),
      },
    );
  });
}

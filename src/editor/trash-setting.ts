import * as vscode from 'vscode';
import { abbreviateHome } from '../system/environment';
import { forLabel } from './escape';
import { notify } from './notifications';
import type { Services } from './services';

const SHOWN_MS = 10_000;

/** Says where deleted sessions go now, or why the setting that was just changed cannot take effect. */
export async function reportTrashSetting(services: Services): Promise<void> {
  // Every window sees the setting change.
  if (!vscode.window.state.focused) return;
  const { folder, problem } = await services.registry.trashSetting();
  if (problem) return notify(services, 'Warning', problem);
  // Not a notification, since the Settings editor saves at each pause in the typing.
  const place = folder ? abbreviateHome(services.machine, folder) : "the system's trash";
  vscode.window.setStatusBarMessage(forLabel(`Deleted sessions now go to ${place}`), SHOWN_MS);
}

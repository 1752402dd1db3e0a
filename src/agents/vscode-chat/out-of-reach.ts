import path from 'node:path';
import { exists } from '../../system/files';
import { settingAt } from '../../system/settings';
import type { Purged } from '../kit/description';
import { globalOf, stateOf, userOf } from '../kit/editors/places';
import { workspaceUri } from '../kit/editors/workspace';

/** Names the copies that are not on this machine, each by the local path that points to it. */
export async function outOfReach(scope: string, purged: readonly Purged[]): Promise<void> {
  const leave = (place: string, why: string): void => {
    for (const chat of purged) chat.leave(place, why);
  };
  const user = userOf(scope);
  if (!(await exists(stateOf(scope))) && !(await exists(stateOf(globalOf(user))))) {
    const why =
      "This editor keeps chat titles and input history in the browser's storage, which is out of reach. " +
      'Run "Chat: Clear Input History" there, or clear the site\'s data.';
    leave(scope, why);
  }
  if ((await workspaceUri(scope))?.startsWith('vscode-remote:')) {
    const why = "The workspace is remote. Copilot's transcript on that machine is out of reach.";
    leave(path.join(scope, 'workspace.json'), why);
  }
  const settings = path.join(user, 'settings.json');
  if (settingAt(settings, 'chat.sessionSync.enabled') === true)
    leave(settings, 'It turns on session sync. A copy in your GitHub account is out of reach.');
}

import fs from 'node:fs/promises';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import type { Remaining } from '../../core/results';
import { exists } from '../../system/files';
import { valueAt } from '../../system/json';
import { globalOf, userOf } from './places';
import { stateOf } from './state';
import { workspaceUri } from './workspace';

/** The copies that are not on this machine, each under the local path that points to it. */
export async function remainingOutOfReach(scope: string): Promise<Remaining[]> {
  const user = userOf(scope);
  const remaining: Remaining[] = [];
  if (!(await exists(stateOf(scope))) && !(await exists(stateOf(globalOf(user))))) {
    const why =
      "This editor keeps chat titles and input history in the browser's storage, which is out of reach. " +
      'Run "Chat: Clear Input History" there, or clear the site\'s data.';
    remaining.push({ path: scope, why });
  }
  if ((await workspaceUri(scope))?.startsWith('vscode-remote:')) {
    const why = "The workspace is remote. Copilot's transcript on that machine is out of reach.";
    remaining.push({ path: path.join(scope, 'workspace.json'), why });
  }
  const settings = path.join(user, 'settings.json');
  const text = await fs.readFile(settings, 'utf8').catch(() => '');
  if (valueAt(parse(text), 'chat.sessionSync.enabled') === true) {
    const why = 'It turns on session sync. A copy in your GitHub account is out of reach.';
    remaining.push({ path: settings, why });
  }
  return remaining;
}

import * as vscode from 'vscode';
import { abbreviateHome, type Machine } from '../system/environment';
import { projectName } from '../system/paths';
import { oneLine } from '../system/text';
import { forLabel } from './escape';
import { pickOne } from './quick-pick';
import { openFolders } from './workspace';

export interface FolderChoice {
  suggested: readonly { folder: string; reason: string }[];
  /** The person may put the answer off, which gives `null`. */
  mayWait?: boolean;
}

/** Asks where a project is now. An open folder that is not suggested comes after Browse. */
export async function chooseFolder(
  machine: Machine,
  former: string,
  { suggested, mayWait }: FolderChoice,
): Promise<string | null | undefined> {
  const question = oneLine(`Where is ${abbreviateHome(machine, former)} now?`);
  const itemOf = (
    folder: string,
    description: string,
  ): vscode.QuickPickItem & { folder: string } => ({
    label: `$(root-folder) ${forLabel(projectName(folder))}`,
    description,
    detail: forLabel(abbreviateHome(machine, folder)),
    folder,
  });
  const others = openFolders().filter(
    (folder) => folder !== former && !suggested.some((each) => each.folder === folder),
  );
  const items: (vscode.QuickPickItem & { folder?: string | null })[] = [
    ...suggested.map(({ folder, reason }) => itemOf(folder, reason)),
    { label: '$(folder-opened) Browse…' },
    ...others.map((folder) => itemOf(folder, 'Open in this window')),
    ...(mayWait
      ? [{ label: '$(history) Decide Later', description: 'You can relink it then', folder: null }]
      : []),
  ];
  const [picked] = (await pickOne(items, { placeholder: question })) ?? [];
  if (!picked || picked.folder !== undefined) return picked?.folder;
  const chosen = await vscode.window.showOpenDialog({
    title: question,
    defaultUri: vscode.Uri.file(machine.home),
    canSelectFiles: false,
    canSelectFolders: true,
    openLabel: 'Choose',
  });
  return chosen?.[0] && pathOnThisMachine(chosen[0]);
}

/** In a remote window, a dialog can also choose a place on the machine that shows the window. */
export function pathOnThisMachine({ scheme, fsPath }: vscode.Uri): string {
  if (scheme !== 'file') throw new Error('Choose a place on the machine that the agents run on.');
  return fsPath;
}

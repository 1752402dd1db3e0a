import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Session } from '../model/result';
import { abbreviateHome } from '../system/environment';
import { formatBytes } from '../system/text';
import { forLabel } from './escape';
import { refOf } from './refs';
import type { Services } from './services';

/** Lets the person choose among a session's files, and shows the one chosen. */
export async function revealFiles(
  { registry, machine }: Services,
  session: Session,
): Promise<void> {
  if (session.state === 'tombstoned') return reveal(session.location);
  const { footprint } = await registry.show(refOf(session));
  // A footprint also names the files that a delete would create.
  const items = footprint
    .filter(({ path }) => existsSync(path))
    .map(({ path, action, bytes }) => ({
      label: forLabel(abbreviateHome(machine, path)),
      detail: [bytes !== undefined && formatBytes(bytes), `On delete: ${action}`]
        .filter(Boolean)
        .join(' · '),
      path,
    }));
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: 'Choose a file or folder to reveal',
  });
  if (picked) await reveal(picked.path);
}

export async function reveal(place: string): Promise<void> {
  if (!existsSync(place)) throw new Error(`${place} is no longer there, or cannot be reached.`);
  const uri = vscode.Uri.file(place);
  if (vscode.env.remoteName === undefined)
    return vscode.commands.executeCommand('revealFileInOS', uri);
  // A remote machine has no file manager, so browse it with VS Code's own dialog.
  const isFolder = ((await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory) !== 0;
  const [file] = isFolder
    ? ((await vscode.window.showOpenDialog({ defaultUri: uri, title: 'Session files' })) ?? [])
    : [uri];
  if (file) await vscode.commands.executeCommand('vscode.open', file);
}

import path from 'node:path';
import * as vscode from 'vscode';
import { exportName } from '../core/read/export-name';
import type { Session } from '../model/result';
import { countOf } from '../system/text';
import { notify } from './notifications';
import { withControls } from './progress';
import { refOf } from './refs';
import type { Services } from './services';

const FORMATS = [
  { label: 'Markdown', format: 'markdown', extension: 'md' },
  { label: 'JSON', description: 'with images', format: 'json', extension: 'json' },
] as const;

/** One session goes into a file. Several go into a folder, a file each. */
export async function exportSessions(services: Services, sessions: Session[]): Promise<void> {
  const choice = await vscode.window.showQuickPick(FORMATS, { placeHolder: 'Export as' });
  // Not in the workspace by default, where a conversation could be committed by accident.
  const target = choice && (await chooseTarget(services.machine.home, sessions, choice));
  if (!target) return;
  if (target.scheme !== 'file')
    return notify(services, 'Error', 'Choose a place on the machine that the session is on.');
  const request = { refs: sessions.map(refOf), format: choice.format, to: target.fsPath };
  const files = await withControls((controls) => services.registry.export(request, controls));
  if (sessions.length > 1) {
    const text = `Exported ${countOf(files.length, 'session')} to ${target.fsPath}.`;
    return notify(services, 'Information', `${text} A purge does not remove these copies.`);
  }
  const text = `Exported to ${target.fsPath}. A purge does not remove this copy.`;
  notify(services, 'Information', text, {
    Open: () => vscode.commands.executeCommand('vscode.open', target),
  });
}

async function chooseTarget(
  folder: string,
  sessions: Session[],
  { label, format, extension }: (typeof FORMATS)[number],
): Promise<vscode.Uri | undefined> {
  if (sessions.length === 1)
    return vscode.window.showSaveDialog({
      defaultUri: vscode.Uri.file(path.join(folder, exportName(sessions[0] as Session, format))),
      filters: { [label]: [extension] },
    });
  const chosen = await vscode.window.showOpenDialog({
    title: `Export ${countOf(sessions.length, 'session')} into`,
    defaultUri: vscode.Uri.file(folder),
    canSelectFiles: false,
    canSelectFolders: true,
    openLabel: 'Export',
  });
  return chosen?.[0];
}

import path from 'node:path';
import * as vscode from 'vscode';
import type { EditorAction } from '../core/controls';
import type { EditorStorage } from '../system/environment';

// This window's chats are in its memory too, so only its own commands can delete or load them.

const DELETE = 'agentSession.delete';
/** VS Code's own question says otherwise. */
const NOTE = 'This can be undone: the chat goes to the Trash view.';

export function storageOf({
  globalStorageUri,
  storageUri,
}: vscode.ExtensionContext): EditorStorage {
  const { workspaceFile, workspaceFolders } = vscode.workspace;
  const profile = path.resolve(globalStorageUri.fsPath, '..', '..');
  return {
    // A profile has its own global storage, but chats stay in the shared folders.
    userFolder:
      path.basename(path.dirname(profile)) === 'profiles'
        ? path.resolve(profile, '..', '..')
        : profile,
    workspaceFolder: storageUri && path.dirname(storageUri.fsPath),
    project:
      (workspaceFile?.scheme === 'untitled' ? undefined : workspaceFile)?.fsPath ??
      workspaceFolders?.[0]?.uri.fsPath,
  };
}

export async function actOnChat(action: EditorAction, resource: string): Promise<void> {
  const uri = vscode.Uri.parse(resource);
  if (action === 'reopen') return vscode.commands.executeCommand('vscode.open', uri);
  if (!(await vscode.commands.getCommands()).includes(DELETE)) {
    throw new Error(
      'This VS Code has no command to delete a chat. Close the workspace, then delete it from another window.',
    );
  }
  const options = { location: vscode.ProgressLocation.Notification, title: NOTE };
  await vscode.window.withProgress(options, () =>
    vscode.commands.executeCommand(DELETE, { resource: uri, providerType: 'local' }),
  );
}

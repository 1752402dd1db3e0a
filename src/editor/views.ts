import * as vscode from 'vscode';
import type { Machine } from '../system/environment';
import { countOf, oneLine } from '../system/text';
import { groupByProject, type Node } from './groups';
import { totalOf } from './rows';
import type { SessionModel } from './session-model';
import { SessionTree } from './tree';

const AGE_TICK_MS = 60_000;

/** The Sessions and Trash views. */
export class Views implements vscode.Disposable {
  readonly sessionsTree: SessionTree;
  readonly trashTree: SessionTree;
  readonly sessions: vscode.TreeView<Node>;
  readonly trash: vscode.TreeView<Node>;
  private readonly owned: vscode.Disposable;

  constructor(
    private readonly model: SessionModel,
    machine: Machine,
  ) {
    this.sessionsTree = new SessionTree(async () =>
      groupByProject(await model.live(), workspacePaths(), machine),
    );
    this.trashTree = new SessionTree(() => model.trashed());
    this.sessions = vscode.window.createTreeView('sessionRegistry.sessions', {
      treeDataProvider: this.sessionsTree,
      canSelectMany: true,
      showCollapseAll: true,
    });
    this.trash = vscode.window.createTreeView('sessionRegistry.trash', {
      treeDataProvider: this.trashTree,
      canSelectMany: true,
    });
    const ageTick = setInterval(() => void this.sessionsTree.update(), AGE_TICK_MS);
    this.owned = vscode.Disposable.from(
      this.sessions,
      this.trash,
      this.sessionsTree,
      this.trashTree,
      model.onDidChange(() => this.render()),
      this.sessions.onDidChangeVisibility(({ visible }) => model.followLive(visible)),
      vscode.workspace.onDidChangeWorkspaceFolders(() => void this.sessionsTree.update()),
      { dispose: () => clearInterval(ageTick) },
    );
  }

  dispose(): void {
    this.owned.dispose();
  }

  private render(): void {
    const { live, trashed = [], warnings = [] } = this.model.current ?? {};
    const more =
      warnings.length > 1 ? ` The log has ${countOf(warnings.length - 1, 'more warning')}.` : '';
    this.sessions.message = warnings[0] && oneLine(warnings[0]) + more;
    this.sessions.description = live?.length ? totalOf(live) : undefined;
    this.trash.description = trashed.length > 0 ? totalOf(trashed) : undefined;
    this.trash.badge = {
      value: trashed.length,
      tooltip: `${countOf(trashed.length, 'session')} in the Trash`,
    };
    void vscode.commands.executeCommand('setContext', 'sessionRegistry.listed', live !== undefined);
    void vscode.commands.executeCommand(
      'setContext',
      'sessionRegistry.hasTrash',
      trashed.length > 0,
    );
    void this.sessionsTree.update();
    void this.trashTree.update();
  }
}

function workspacePaths(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

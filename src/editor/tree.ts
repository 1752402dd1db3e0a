import * as vscode from 'vscode';
import { isGroup, type Node } from './groups';
import { groupRow, sessionRow, tooltipOf } from './rows';

/** A tree of sessions, with or without groups above them. */
export class SessionTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  constructor(private readonly roots: () => Promise<Node[]>) {}

  async getChildren(parent?: Node): Promise<Node[]> {
    if (!parent) return this.roots();
    return isGroup(parent) ? parent.sessions : [];
  }

  getTreeItem(node: Node): vscode.TreeItem {
    return isGroup(node) ? groupRow(node) : sessionRow(node);
  }

  /** Tooltips are made on hover, not for thousands of rows at once. */
  resolveTreeItem(item: vscode.TreeItem, node: Node): vscode.TreeItem {
    if (!isGroup(node)) item.tooltip = tooltipOf(node);
    return item;
  }

  redraw(): void {
    this.changed.fire();
  }

  dispose(): void {
    this.changed.dispose();
  }
}

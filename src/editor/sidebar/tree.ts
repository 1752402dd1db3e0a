import * as vscode from 'vscode';
import { isGroup, isSession, type Node } from './groups';
import { rowId, tooltipOf } from './rows';

/**
 * A tree of sessions, with or without groups above them. VS Code forgets the rows below whatever it
 * redraws, and a click at that moment is lost; so only what has changed is redrawn.
 */
export class SessionTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Node[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private roots?: Node[];
  /** A load that a later one has overtaken is not drawn. */
  private updates = 0;
  private firstLoad?: Promise<Node[]>;
  /** How each row that VS Code has fetched looked then. */
  private readonly drawn = new WeakMap<Node, string>();
  /** The groups whose rows VS Code has fetched. The thousands in the others need no comparing. */
  private readonly opened = new WeakSet<Node>();

  constructor(
    private readonly load: () => Promise<Node[]>,
    private readonly draw: (node: Node) => vscode.TreeItem,
  ) {}

  async getChildren(parent?: Node): Promise<Node[]> {
    if (parent) {
      this.opened.add(parent);
      return isGroup(parent) ? parent.rows : [];
    }
    if (this.roots) return this.roots;
    const loaded = await (this.firstLoad ??= this.load());
    return (this.roots ??= loaded);
  }

  getTreeItem(node: Node): vscode.TreeItem {
    this.drawn.set(node, this.lookOf(node));
    return this.draw(node);
  }

  /** Tooltips are made on hover, not for thousands of rows at once. */
  resolveTreeItem(item: vscode.TreeItem, node: Node): vscode.TreeItem {
    if (isSession(node)) item.tooltip = tooltipOf(node);
    return item;
  }

  async update(): Promise<void> {
    // What the first load gives may be out of date by the time that it is drawn.
    if (!this.firstLoad) return;
    this.roots ??= await this.firstLoad;
    const turn = ++this.updates;
    const fresh = await this.load();
    if (turn !== this.updates) return;
    if (!haveSameRows(this.roots, fresh)) {
      this.roots = fresh;
      return this.changed.fire(undefined);
    }
    const stale = this.roots.flatMap((node, index) => this.absorb(node, fresh[index] as Node));
    if (stale.length > 0) this.changed.fire(stale);
  }

  dispose(): void {
    this.changed.dispose();
  }

  /** Updates a node in place, since VS Code knows it by identity. Returns what must be redrawn. */
  private absorb(node: Node, fresh: Node): Node[] {
    let stale: Node[] = [];
    if (!isGroup(node) || !isGroup(fresh) || !this.opened.has(node)) {
      // A field that has gone, such as `pinned`, is absent from the fresh one.
      for (const field of Object.keys(node))
        if (!(field in fresh)) Reflect.deleteProperty(node, field);
      Object.assign(node, fresh);
    } else if (haveSameRows(node.rows, fresh.rows)) {
      stale = node.rows.flatMap((row, index) => this.absorb(row, fresh.rows[index] as Node));
      Object.assign(node, fresh, { rows: node.rows });
    } else return [Object.assign(node, fresh)];
    const drawn = this.drawn.get(node);
    return drawn === undefined || drawn === this.lookOf(node) ? stale : [node];
  }

  private lookOf(node: Node): string {
    return JSON.stringify([this.draw(node), isGroup(node) || node]);
  }
}

function haveSameRows(shown: readonly Node[], fresh: readonly Node[]): boolean {
  return (
    shown.length === fresh.length &&
    shown.every((node, index) => rowId(node) === rowId(fresh[index] as Node))
  );
}

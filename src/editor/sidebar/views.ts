import * as vscode from 'vscode';
import type { Session } from '../../model/result';
import type { Machine } from '../../system/environment';
import { countOf, oneLine } from '../../system/text';
import { applyViewFilter, describeFilter, type ViewFilter } from './filter';
import {
  groupByAgent,
  groupByDate,
  groupByProject,
  sortGroups,
  type Group,
  type Grouping,
  type Node,
  type Order,
} from './groups';
import { totalOf } from './rows';
import { workspacePaths, type SessionModel } from './session-model';
import { SessionTree } from './tree';

const AGE_TICK_MS = 60_000;

/** A filter that leaves no more sessions than this opens their groups. */
const MOST_EXPANDED = 200;
const LAYOUT = 'layout';

export interface Layout {
  grouping: Grouping;
  order: Order;
}

/** The Sessions and Trash views. */
export class Views implements vscode.Disposable {
  readonly sessionsTree: SessionTree;
  readonly trashTree: SessionTree;
  readonly sessions: vscode.TreeView<Node>;
  readonly trash: vscode.TreeView<Node>;
  /** Not stored: it may quote a session, and would hide sessions after a restart. */
  filter: ViewFilter = {};
  private readonly owned: vscode.Disposable;

  constructor(
    private readonly model: SessionModel,
    private readonly machine: Machine,
    private readonly memory: vscode.Memento,
  ) {
    this.sessionsTree = new SessionTree(async () => this.arrange(await model.liveOrGlimpse()));
    this.trashTree = new SessionTree(async () => [
      ...(await model.trashed()),
      ...(model.current?.cleanups ?? []),
    ]);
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

  get layout(): Layout {
    return { grouping: 'project', order: 'date', ...this.memory.get<Partial<Layout>>(LAYOUT) };
  }

  async setLayout(change: Partial<Layout>): Promise<void> {
    await this.memory.update(LAYOUT, { ...this.layout, ...change });
    this.render();
  }

  setFilter(filter: ViewFilter): void {
    this.filter = filter;
    this.render();
  }

  /** Those of the live sessions that the filter lets through. */
  shown(live: readonly Session[]): Session[] {
    return applyViewFilter(live, this.filter);
  }

  dispose(): void {
    this.owned.dispose();
  }

  private arrange(live: readonly Session[]): Node[] {
    const { grouping, order } = this.layout;
    const shown = this.shown(live);
    const groups = sortGroups(this.group(shown), order, grouping === 'date');
    if (!describeFilter(this.filter) || shown.length > MOST_EXPANDED) return groups;
    // Under another id, since VS Code remembers which groups were folded.
    return groups.map((group) => ({ ...group, id: `${group.id} filtered`, expanded: true }));
  }

  private group(sessions: readonly Session[]): Group[] {
    const { grouping } = this.layout;
    if (grouping === 'project') return groupByProject(sessions, workspacePaths(), this.machine);
    return grouping === 'agent' ? groupByAgent(sessions) : groupByDate(sessions, new Date());
  }

  private render(): void {
    const { live, trashed = [], warnings = [] } = this.model.current ?? {};
    const more =
      warnings.length > 1 ? ` The log has ${countOf(warnings.length - 1, 'more warning')}.` : '';
    const filter = oneLine(describeFilter(this.filter));
    const notes = [filter && `Showing only ${filter}.`, warnings[0] && oneLine(warnings[0]) + more];
    this.sessions.message = notes.filter(Boolean).join(' ') || undefined;
    void vscode.commands.executeCommand('setContext', 'sessionRegistry.filtered', filter !== '');
    this.sessions.description = live?.length ? totalOf(this.shown(live)) : undefined;
    this.trash.description = trashed.length > 0 ? totalOf(trashed) : undefined;
    const tooltip = `${countOf(trashed.length, 'session')} in the Trash`;
    this.trash.badge = trashed.length > 0 ? { value: trashed.length, tooltip } : undefined;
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

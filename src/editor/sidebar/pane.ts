import { setImmediate } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Session } from '../../model/result';
import { oneLine } from '../../system/text';
import { workspacePaths } from '../workspace';
import { applyViewFilter, describeFilter, type ViewFilter } from './filter';
import {
  groupByAgent,
  groupByDate,
  groupByProject,
  isGroup,
  sortRows,
  type Group,
  type Grouping,
  type Node,
  type Order,
} from './groups';
import { rowOf } from './rows';
import type { SessionModel } from './session-model';
import { totalOf } from './sizes';
import { SessionTree } from './tree';

/** With no more sessions than this, a filter opens their groups. So does the Trash. */
const MOST_EXPANDED = 200;
const MOST_IN_ONE_TURN = 500;

export interface Layout {
  grouping: Grouping;
  order: Order;
}

export interface PaneOptions {
  name: 'sessions' | 'trash';
  /** The sessions that there are, as soon as some can be shown. */
  load(): Promise<Session[]>;
  /** The rows that stand above the sessions. */
  heading?(): Node[];
  /** Applies until the person chooses one for this view. */
  defaultLayout(): Layout;
}

const KEYS = {
  sessions: { layout: 'layout', filtered: 'sessionRegistry.filtered' },
  trash: { layout: 'trashLayout', filtered: 'sessionRegistry.trashFiltered' },
};

/** A view of sessions that can be grouped, sorted and filtered. */
export class Pane implements vscode.Disposable {
  readonly tree: SessionTree;
  readonly view: vscode.TreeView<Node>;
  /** Not stored: it may quote a session, and would hide sessions after a restart. */
  filter: ViewFilter = {};
  private readonly changed = new vscode.EventEmitter<void>();
  /** Its filter or its layout has changed. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly options: PaneOptions,
    private readonly model: SessionModel,
    private readonly memory: vscode.Memento,
  ) {
    const projectOf = (session: Session): string => model.projects.nameOf(session);
    const showsProjects = (): boolean => this.isTrash || this.layout.grouping !== 'project';
    this.tree = new SessionTree(
      async () => {
        const sessions = await options.load();
        // With thousands of sessions, each step gets a turn of its own.
        const endTurn = (): Promise<void> | undefined =>
          sessions.length > MOST_IN_ONE_TURN ? setImmediate() : undefined;
        await endTurn();
        const shown = this.shown(sessions);
        await endTurn();
        const rows = this.arrange(shown);
        await endTurn();
        return [...(options.heading?.() ?? []), ...rows];
      },
      (node) => rowOf(node, showsProjects() ? { projectOf } : {}),
    );
    this.view = vscode.window.createTreeView(`sessionRegistry.${options.name}`, {
      treeDataProvider: this.tree,
      canSelectMany: true,
      showCollapseAll: true,
    });
  }

  get isTrash(): boolean {
    return this.options.name === 'trash';
  }

  get layout(): Layout {
    return { ...this.options.defaultLayout(), ...this.chosenLayout };
  }

  async setLayout(change: Partial<Layout>): Promise<void> {
    await this.memory.update(KEYS[this.options.name].layout, { ...this.chosenLayout, ...change });
    this.changed.fire();
  }

  setFilter(filter: ViewFilter): void {
    if (JSON.stringify(filter) === JSON.stringify(this.filter)) return;
    this.filter = filter;
    this.changed.fire();
  }

  /** All of its sessions, whatever the filter. */
  async all(): Promise<Session[]> {
    const sessions = await (this.isTrash ? this.model.trashed() : this.model.live());
    return sessions.map((session) => this.model.sizes.applyTo(session));
  }

  /** Those of the sessions that the filter lets through, with their whole sizes. */
  shown(sessions: readonly Session[]): Session[] {
    const { projects, sizes } = this.model;
    return applyViewFilter(sessions, this.filter, projects).map((each) => sizes.applyTo(each));
  }

  render(sessions: readonly Session[], note?: string): void {
    const filter = oneLine(describeFilter(this.filter));
    const shown = this.shown(sessions);
    // A message would hide the words and the button of an empty view.
    const only = filter && shown.length > 0 && `Showing only ${filter}.`;
    this.view.message = [only, note].filter(Boolean).join(' ') || undefined;
    void vscode.commands.executeCommand(
      'setContext',
      KEYS[this.options.name].filtered,
      filter !== '',
    );
    this.view.description = shown.length > 0 ? totalOf(shown) : filter || undefined;
    void this.tree.update();
  }

  dispose(): void {
    for (const each of [this.view, this.tree, this.changed]) each.dispose();
  }

  private get chosenLayout(): Partial<Layout> | undefined {
    return this.memory.get(KEYS[this.options.name].layout);
  }

  private arrange(shown: Session[]): Node[] {
    const { grouping, order } = this.layout;
    const rows = sortRows(this.group(shown), order, grouping === 'date');
    const isFiltered = describeFilter(this.filter) !== '';
    if (shown.length > MOST_EXPANDED || !(isFiltered || this.isTrash)) return rows;
    // Under another id, since VS Code remembers which groups were folded.
    return opened(rows, isFiltered ? ' filtered' : '');
  }

  private group(sessions: Session[]): Group['rows'] {
    const { grouping } = this.layout;
    if (grouping === 'none') return sessions;
    if (grouping === 'agent') return groupByAgent(sessions);
    if (grouping === 'date') return groupByDate(sessions, new Date());
    return groupByProject(sessions, workspacePaths(), this.model.projects);
  }
}

function opened(rows: Group['rows'], suffix: string): Group['rows'] {
  return rows.map((row) =>
    isGroup(row)
      ? { ...row, id: row.id + suffix, expanded: true, rows: opened(row.rows, suffix) }
      : row,
  );
}

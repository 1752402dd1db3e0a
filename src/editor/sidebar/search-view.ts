import * as vscode from 'vscode';
import type { RegistryApi } from '../../core/api';
import type { Hit, Snippet } from '../../model/result';
import { countOf, oneLine } from '../../system/text';
import { Throttle } from '../../system/throttle';
import { openCommand, rowId, rowOf, tooltipOf } from './rows';
import type { SessionModel } from './session-model';

const VIEW = 'sessionRegistry.search';
const REDRAW_MS = 150;
/** Drawing more rows would stall the window, and nobody reads them. */
const MOST_HITS = 500;

type Row = Hit | { hit: Hit; snippet: Snippet };

/** The Search Results view. It exists only while there is a search. */
export class SearchView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, {
    treeDataProvider: this,
    canSelectMany: true,
  });
  private readonly redraw = new Throttle(
    async () => this.changed.fire(undefined),
    REDRAW_MS,
    () => undefined,
  );
  private readonly following: vscode.Disposable;
  private readonly drawnSizes = new WeakMap<Hit, number | undefined>();
  private running?: AbortController;
  private text = '';
  hits: Hit[] = [];

  constructor(private readonly services: { registry: RegistryApi; model: SessionModel }) {
    const { model } = services;
    this.following = vscode.Disposable.from(
      model.onDidSettle(() => this.follow()),
      model.sizes.onDidChange(() => this.resize()),
    );
  }

  async ask(): Promise<void> {
    const text = await vscode.window.showInputBox({
      prompt: 'Search conversations and tool output, live and in the Trash. Literal, in any case.',
      value: this.text,
    });
    if (text?.trim()) await this.search(text);
  }

  stop(): void {
    this.running?.abort();
  }

  close(): void {
    this.stop();
    [this.running, this.text, this.hits] = [undefined, '', []];
    this.view.message = undefined;
    this.changed.fire(undefined);
    void setState(undefined);
  }

  getChildren(parent?: Row): Row[] {
    if (!parent) return this.hits;
    return 'snippets' in parent ? parent.snippets.map((snippet) => ({ hit: parent, snippet })) : [];
  }

  getTreeItem(row: Row): vscode.TreeItem {
    if ('snippets' in row) {
      const { sizes, projects } = this.services.model;
      const session = sizes.applyTo(row);
      this.drawnSizes.set(row, session.totalBytes);
      return {
        ...rowOf(session, { isMixed: true, projectOf: (each) => projects.nameOf(each) }),
        collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
        command: this.openAt(row, 0),
      };
    }
    const { text, start, end } = row.snippet;
    const index = row.hit.snippets.indexOf(row.snippet);
    return {
      id: `${rowId(row.hit)} ${index}`,
      // A look-alike of the same length, so that the highlight stays in place and no icon appears.
      label: { label: text.replaceAll('$(', '＄('), highlights: [[start, end]] },
      tooltip: text,
      command: this.openAt(row.hit, index),
    };
  }

  resolveTreeItem(item: vscode.TreeItem, row: Row): vscode.TreeItem {
    if ('snippets' in row) item.tooltip = tooltipOf(this.services.model.sizes.applyTo(row));
    return item;
  }

  dispose(): void {
    this.stop();
    for (const each of [this.following, this.redraw, this.view, this.changed]) each.dispose();
  }

  private openAt(hit: Hit, index: number): vscode.Command {
    const digest = hit.snippets[index]?.digest;
    const alikeBefore = hit.snippets
      .slice(0, index)
      .filter((each) => each.digest === digest).length;
    return openCommand(hit, { text: this.text, digest, alikeBefore });
  }

  private async search(text: string): Promise<void> {
    this.close();
    const running = (this.running = new AbortController());
    const hits = this.hits;
    this.text = text;
    this.view.message = `Searching for “${oneLine(text)}”…`;
    const found = (hit: Hit): void => {
      hits.push(hit);
      this.redraw.request();
    };
    await setState('running');
    void vscode.commands.executeCommand(`${VIEW}.focus`);
    try {
      const { total, cancelled, warnings } = await vscode.window.withProgress(
        { location: { viewId: VIEW } },
        () =>
          this.services.registry.search(
            { text, state: 'all', limit: MOST_HITS, mask: true },
            { signal: running.signal, found },
          ),
      );
      if (running !== this.running) return;
      this.services.model.sizes.request(hits);
      const notes = [
        `“${oneLine(text)}” was found in ${countOf(total, 'session')}${cancelled ? ' before you stopped the search' : ''}.`,
        total > MOST_HITS && `The newest ${MOST_HITS} are shown.`,
        warnings[0] && oneLine(warnings[0]),
      ];
      this.view.message = notes.filter(Boolean).join(' ');
    } finally {
      if (running === this.running) await setState('done');
    }
  }

  /** A redraw loses a click, so there is none unless a size on screen has changed. */
  private resize(): void {
    const { sizes } = this.services.model;
    if (this.hits.some((hit) => this.drawnSizes.get(hit) !== sizes.applyTo(hit).totalBytes))
      this.redraw.request();
  }

  /** Hits go with their sessions into the Trash and back. A purge takes their snippets off the screen. */
  private follow(): void {
    const { model } = this.services;
    const before = JSON.stringify(this.hits);
    const kept = this.hits.flatMap((hit) => {
      const session =
        model.successorOf(hit) ?? (hit.state === 'live' && !model.followsLive ? hit : undefined);
      return session ? { ...session, snippets: hit.snippets } : [];
    });
    if (JSON.stringify(kept) === before) return;
    // In place, since a running search adds to it.
    this.hits.splice(0, Infinity, ...new Map(kept.map((hit) => [rowId(hit), hit])).values());
    this.redraw.request();
  }
}

function setState(state: 'running' | 'done' | undefined): Thenable<unknown> {
  return vscode.commands.executeCommand('setContext', VIEW, state);
}

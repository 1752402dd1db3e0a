import * as vscode from 'vscode';
import { countOf, oneLine } from '../../system/text';
import { provideBadges } from './badges';
import { Pane } from './pane';
import type { SessionModel } from './session-model';

const AGE_TICK_MS = 60_000;

/** The Sessions and Trash views. */
export class Views implements vscode.Disposable {
  readonly sessions: Pane;
  readonly trash: Pane;
  private readonly owned: vscode.Disposable;

  constructor(
    private readonly model: SessionModel,
    memory: vscode.Memento,
  ) {
    this.sessions = new Pane(
      {
        name: 'sessions',
        load: () => model.liveOrGlimpse(),
        defaultLayout: () => ({ grouping: 'project', order: 'date' }),
      },
      model,
      memory,
    );
    this.trash = new Pane(
      {
        name: 'trash',
        load: () => model.trashed(),
        heading: () => model.current?.cleanups ?? [],
        defaultLayout: () => this.sessions.layout,
      },
      model,
      memory,
    );
    const render = (): void => this.render();
    const ageTick = setInterval(render, AGE_TICK_MS);
    const sources = [model, model.sizes, model.projects, this.sessions, this.trash];
    this.owned = vscode.Disposable.from(
      this.sessions,
      this.trash,
      provideBadges(),
      ...sources.map(({ onDidChange }) => onDidChange(render)),
      this.sessions.view.onDidChangeVisibility(({ visible }) => model.followLive(this, visible)),
      vscode.workspace.onDidChangeWorkspaceFolders(render),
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
    this.sessions.render(live ?? [], warnings[0] && oneLine(warnings[0]) + more);
    this.trash.render(trashed);
    const tooltip = `${countOf(trashed.length, 'session')} in the Trash`;
    this.trash.view.badge = trashed.length > 0 ? { value: trashed.length, tooltip } : undefined;
    void vscode.commands.executeCommand('setContext', 'sessionRegistry.listed', live !== undefined);
    void vscode.commands.executeCommand(
      'setContext',
      'sessionRegistry.hasTrash',
      trashed.length > 0,
    );
  }
}

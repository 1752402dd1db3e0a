import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Session } from '../../model/result';
import { unique } from '../../system/collections';
import { abbreviateHome, type Machine } from '../../system/environment';
import { worktreeAround, type LinkedWorktree } from '../../system/git-worktrees';
import { projectName } from '../../system/paths';

/** A folder on a share that has gone away may not answer for minutes. */
const PATIENCE_MS = 150;

/** Which project a session belongs to: its folder or, for one in a git worktree, the repository. */
export class Projects implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly worktrees = new Map<string, LinkedWorktree | undefined>();
  private looking = Promise.resolve();

  constructor(private readonly machine: Machine) {}

  /** Looks at each folder once. If that takes long, it resolves early and `onDidChange` follows. */
  async learn(sessions: readonly Session[]): Promise<void> {
    const folders = unique(sessions.flatMap(({ cwd }) => cwd ?? [])).filter(
      (folder) => !this.worktrees.has(folder),
    );
    if (folders.length === 0) return;
    for (const folder of folders) this.worktrees.set(folder, undefined);
    let isLate = false;
    // One at a time, so that such a share holds only one of the editor's few threads for files.
    this.looking = this.looking.then(async () => {
      for (const folder of folders)
        this.worktrees.set(folder, await worktreeAround(folder, this.machine.home));
      if (isLate) this.changed.fire();
    });
    await Promise.race([this.looking, sleep(PATIENCE_MS)]);
    isLate = true;
  }

  worktreeOf({ cwd }: Session): LinkedWorktree | undefined {
    return cwd === null ? undefined : this.worktrees.get(cwd);
  }

  /** Empty for a session that has no project. */
  pathOf(session: Session): string {
    return this.worktreeOf(session)?.repository ?? session.cwd ?? '';
  }

  nameOf(session: Session): string {
    return projectName(this.pathOf(session)) || 'No project';
  }

  abbreviate(folder: string): string {
    return abbreviateHome(this.machine, folder);
  }

  dispose(): void {
    this.changed.dispose();
  }
}

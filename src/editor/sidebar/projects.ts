import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Session } from '../../model/result';
import { unique } from '../../system/collections';
import { abbreviateHome, type Machine } from '../../system/environment';
import { isMissing } from '../../system/errors';
import { fs } from '../../system/fs';
import { worktreeAround, type LinkedWorktree } from '../../system/git-worktrees';
import { isLocalPath, isNetworkPath, projectName } from '../../system/paths';

/** A folder on a share that has gone away may not answer for minutes. */
const PATIENCE_MS = 150;

/** Which project a session belongs to: its folder or, for one in a git worktree, the repository. */
export class Projects implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly worktrees = new Map<string, LinkedWorktree | undefined>();
  private readonly gone = new Set<string>();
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
      for (const folder of folders) {
        this.worktrees.set(folder, await worktreeAround(folder, this.machine.home));
        this.gone[(await isMissingHere(folder)) ? 'add' : 'delete'](folder);
      }
      if (isLate) this.changed.fire();
    });
    await Promise.race([this.looking, sleep(PATIENCE_MS)]);
    isLate = true;
  }

  /** The next `learn` looks at every folder again. */
  forget(): void {
    this.worktrees.clear();
  }

  /** Looks again, and waits for all the answers. */
  async relearn(sessions: readonly Session[]): Promise<void> {
    this.forget();
    await this.learn(sessions);
    await this.looking;
  }

  /** Only for offering a relink: the folder may be on a drive that is not mounted. */
  isGone({ cwd }: Session): boolean {
    return cwd !== null && this.gone.has(cwd);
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

async function isMissingHere(folder: string): Promise<boolean> {
  if (isNetworkPath(folder)) return false;
  return !isLocalPath(folder) || fs.stat(folder).then(() => false, isMissing);
}

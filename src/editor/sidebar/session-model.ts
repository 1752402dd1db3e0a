import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { RegistryApi } from '../../core/registry';
import type { Listing, PendingCleanup, Session } from '../../model/result';
import { groupBy } from '../../system/collections';
import { messageOf } from '../../system/errors';

/** The first rows get the processors to themselves for this long. */
const DRAWING_MS = 150;

export interface Snapshot {
  /** Absent until a view has needed it: a hidden sidebar scans no store. */
  live?: Session[];
  trashed: Session[];
  cleanups: PendingCleanup[];
  warnings: string[];
}

/** The listing that both views show. */
export class SessionModel implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly settled = new vscode.EventEmitter<void>();
  /** As `onDidChange`, but not while a session may be between its store and the Trash, and so in neither list. */
  readonly onDidSettle = this.settled.event;
  private changesUnderWay = 0;
  current?: Snapshot;
  /** The open workspace's sessions, which can be read much sooner than all of them. */
  private glimpse?: Promise<Session[]>;
  private copies?: Map<string, Session[]>;
  private wantsLive = false;
  private loading?: Promise<void>;
  private queued?: Promise<void>;

  constructor(
    private readonly registry: RegistryApi,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Whether live sessions are on screen, and so worth following. */
  followLive(wanted: boolean): void {
    if (wanted === this.wantsLive) return;
    this.wantsLive = wanted;
    this.invalidate();
  }

  get followsLive(): boolean {
    return this.wantsLive;
  }

  get isChanging(): boolean {
    return this.changesUnderWay > 0;
  }

  /** What a session that was listed earlier is now: itself, or its copy on the other side of a delete. */
  successorOf(earlier: Session): Session | undefined {
    const { live = [], trashed = [] } = this.current ?? {};
    this.copies ??= groupBy(
      [...(this.wantsLive ? live : []), ...trashed],
      ({ sessionId }) => sessionId,
    );
    const copies =
      this.copies.get(earlier.sessionId)?.filter(({ agent }) => agent === earlier.agent) ?? [];
    return (
      copies.find(({ location }) => location === earlier.location) ??
      copies.find(
        ({ state, updatedAt }) =>
          state !== earlier.state && (state === 'live' || updatedAt >= earlier.updatedAt),
      )
    );
  }

  async live(): Promise<Session[]> {
    if (!this.current?.live) {
      this.followLive(true);
      await (this.queued ?? this.loading ?? this.refresh());
    }
    return this.current?.live ?? [];
  }

  /** As `live`, but until the first listing is in, the open workspace's sessions will do. */
  async liveOrGlimpse(): Promise<Session[]> {
    if (this.current?.live) return this.current.live;
    const glimpse = await (this.glimpse ??= this.takeGlimpse());
    const whole = this.live();
    return glimpse.length > 0 ? glimpse : whole;
  }

  async trashed(): Promise<Session[]> {
    if (!this.current) await (this.loading ?? this.refresh());
    return this.current?.trashed ?? [];
  }

  invalidate(): void {
    void this.refresh();
  }

  /** Resolves once a load that began after this call has finished. One runs, and one may wait. */
  refresh(): Promise<void> {
    if (!this.loading) {
      return (this.loading = this.load().finally(() => (this.loading = undefined)));
    }
    return (this.queued ??= this.loading.then(() => {
      this.queued = undefined;
      return this.refresh();
    }));
  }

  /** Runs a change, and resolves once the listing shows it. */
  async follow<T>(change: () => Promise<T>): Promise<T> {
    this.changesUnderWay++;
    try {
      return await change();
    } finally {
      await this.refresh();
      if (--this.changesUnderWay === 0) this.settled.fire();
    }
  }

  dispose(): void {
    this.changed.dispose();
    this.settled.dispose();
  }

  private takeGlimpse(): Promise<Session[]> {
    return this.registry.listProjects(workspacePaths()).catch(() => []);
  }

  private async load(): Promise<void> {
    const withLive = this.wantsLive;
    // First, since the registry does one thing at a time.
    if (withLive && !this.current?.live && (await (this.glimpse ??= this.takeGlimpse())).length > 0)
      await sleep(DRAWING_MS);
    const {
      sessions,
      warnings,
      pendingCleanups = [],
    } = await this.registry
      .list({ state: withLive ? 'all' : 'tombstoned', watch: true })
      .catch((error: unknown): Listing => ({
        sessions: [],
        total: 0,
        warnings: [messageOf(error)],
      }));
    // Reading a large listing and drawing it each get a turn of their own.
    await setImmediate();
    for (const warning of warnings) {
      if (!this.current?.warnings.includes(warning)) this.log.warn(warning);
    }
    this.current = {
      live: withLive ? sessions.filter(({ state }) => state === 'live') : this.current?.live,
      trashed: sessions.filter(({ state }) => state === 'tombstoned'),
      cleanups: pendingCleanups,
      warnings,
    };
    this.copies = undefined;
    if (withLive) this.glimpse = undefined;
    this.changed.fire();
    if (this.changesUnderWay === 0) this.settled.fire();
  }
}

export function workspacePaths(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

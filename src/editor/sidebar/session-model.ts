import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { RegistryApi } from '../../core/api';
import type { AtRisk, Listing, PendingCleanup, Session } from '../../model/result';
import { groupBy } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { messageOf } from '../../system/errors';
import { workspacePaths } from '../workspace';
import { Projects } from './projects';
import { Sizes } from './sizes';

/** The first rows get the processors to themselves for this long. */
const DRAWING_MS = 150;

export interface Snapshot {
  /** Absent until a view has needed it: a hidden sidebar scans no store. */
  live?: Session[];
  trashed: Session[];
  cleanups: PendingCleanup[];
  atRisk: AtRisk[];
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
  readonly sizes: Sizes;
  readonly projects: Projects;
  private readonly followers = new Set<object>();
  private wantsLive = false;
  private loading?: Promise<void>;
  private queued?: Promise<void>;

  constructor(
    private readonly registry: RegistryApi,
    private readonly log: vscode.LogOutputChannel,
    machine: Machine,
  ) {
    this.sizes = new Sizes(registry, log);
    this.projects = new Projects(machine);
  }

  /** Live sessions are worth following only while a view or a page has them on screen. */
  followLive(follower: object, isOnScreen: boolean): void {
    this.followers[isOnScreen ? 'add' : 'delete'](follower);
    this.setWantsLive(this.followers.size > 0);
  }

  private setWantsLive(wanted: boolean): void {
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
      this.setWantsLive(true);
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
    for (const each of [this.changed, this.settled, this.sizes, this.projects]) each.dispose();
  }

  private async takeGlimpse(): Promise<Session[]> {
    const sessions = await this.registry.listProjects(workspacePaths()).catch(() => []);
    await this.projects.learn(sessions);
    return sessions;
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
      atRisk = [],
    } = await this.registry
      .list({ state: withLive ? 'all' : 'tombstoned', watch: true })
      .catch((error: unknown): Listing => ({
        sessions: [],
        total: 0,
        warnings: [messageOf(error)],
      }));
    // Reading a large listing and drawing it each get a turn of their own.
    await setImmediate();
    await this.projects.learn(sessions);
    for (const warning of warnings) {
      if (!this.current?.warnings.includes(warning)) this.log.warn(warning);
    }
    this.current = {
      live: withLive ? sessions.filter(({ state }) => state === 'live') : this.current?.live,
      trashed: sessions.filter(({ state }) => state === 'tombstoned'),
      cleanups: pendingCleanups,
      atRisk,
      warnings,
    };
    this.copies = undefined;
    if (withLive) this.glimpse = undefined;
    this.changed.fire();
    if (this.changesUnderWay === 0) this.settled.fire();
    this.sizes.request(sessions);
  }
}

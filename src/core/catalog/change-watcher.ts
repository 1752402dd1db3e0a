import path from 'node:path';
import type { Agent } from '../../model/agent';
import { messageOf } from '../../system/errors';
import { FolderWatcher } from '../../system/folder-watcher';
import { Throttle } from '../../system/throttle';
import type { Context, Log } from '../context';
import { returnedFolder } from '../trash/site';
import { refreshActivity } from './activity';
import type { Entry, LiveEntry } from './entry';

const SETTLE_MS = 250;
const ACTIVITY_CHECK_MS = 3000;

/** Says when a listing is out of date. It polls only the processes of sessions that are in use. */
export class ChangeWatcher {
  private readonly folders: FolderWatcher;
  private readonly announce: Throttle;
  private readonly activityCheck: Throttle;
  private followed?: { context: Context; inUse: LiveEntry[] };
  private disposed = false;

  constructor(onChange: () => void, log: Log) {
    const warn = (problem: unknown): void => log('warn', messageOf(problem));
    this.announce = new Throttle(async () => onChange(), SETTLE_MS, warn);
    this.activityCheck = new Throttle(() => this.checkActivity(), ACTIVITY_CHECK_MS, warn);
    this.folders = new FolderWatcher(() => this.announce.request(), warn);
  }

  /** Call it before each listing, so that no change falls between the two. */
  async watchFolders(context: Context, agents: readonly Agent[]): Promise<void> {
    const stores = await Promise.all(agents.map((agent) => agent.stores.watched()));
    const sites = (await context.tombstones.read()).tombstones
      .filter(({ system }) => system?.kind !== 'macos')
      .map(({ payload }) => path.dirname(payload));
    if (!this.disposed)
      this.folders.watchOnly([
        context.home,
        context.tombstones.folder,
        context.marks.folder,
        context.copies.folder,
        context.schedule.folder,
        returnedFolder(context),
        ...new Set(sites),
        ...stores.flat(),
      ]);
  }

  /** A process that is killed changes no file. */
  watchActivity(context: Context, entries: readonly Entry[]): void {
    const inUse = entries.filter(
      (entry): entry is LiveEntry => entry.session.activity !== 'closed',
    );
    this.followed = inUse.length > 0 ? { context, inUse } : undefined;
    if (this.followed) this.activityCheck.request();
  }

  dispose(): void {
    this.disposed = true;
    this.folders.dispose();
    this.announce.dispose();
    this.activityCheck.dispose();
  }

  private async checkActivity(): Promise<void> {
    if (!this.followed) return;
    const { context, inUse } = this.followed;
    const now = await context.processes.whileIdle(() => refreshActivity(context, inUse));
    const hasChanged = inUse.some(
      (entry) => now(entry).session.activity !== entry.session.activity,
    );
    (hasChanged ? this.announce : this.activityCheck).request();
  }
}

import path from 'node:path';
import { messageOf } from '../system/errors';
import { FolderWatcher } from '../system/folder-watcher';
import { Throttle } from '../system/throttle';
import type { Agent } from './agent';
import { refreshUsage, type Entry, type LiveEntry } from './entry';
import type { Context, Log } from './context';
import { returnedFolder } from './trash/site';

const SETTLE_MS = 250;
const ACTIVITY_CHECK_MS = 3000;

/** Says when a listing is out of date. It polls only the processes of sessions that are in use. */
export class ChangeWatcher {
  private readonly folders: FolderWatcher;
  private readonly announce: Throttle;
  private readonly activityCheck: Throttle;
  private inUse: LiveEntry[] = [];
  private disposed = false;

  constructor(onChange: () => void, log: Log) {
    const warn = (problem: unknown): void => log('warn', messageOf(problem));
    this.announce = new Throttle(async () => onChange(), SETTLE_MS, warn);
    this.activityCheck = new Throttle(() => this.checkActivity(), ACTIVITY_CHECK_MS, warn);
    this.folders = new FolderWatcher(() => this.announce.request(), warn);
  }

  /** Call it before each listing, so that no change falls between the two. */
  async watchFolders(context: Context, agents: readonly Agent[]): Promise<void> {
    const stores = await Promise.all(agents.map((agent) => agent.watched().catch(() => [])));
    const sites = (await context.tombstones.read()).tombstones
      .filter(({ system }) => system?.kind !== 'macos')
      .map(({ payload }) => path.dirname(payload));
    if (!this.disposed)
      this.folders.watchOnly([
        context.home,
        context.tombstones.folder,
        context.marks.folder,
        returnedFolder(context),
        ...new Set(sites),
        ...stores.flat(),
      ]);
  }

  /** A process that is killed changes no file. */
  watchActivity(entries: readonly Entry[]): void {
    this.inUse = entries.filter((entry): entry is LiveEntry => entry.session.activity !== 'closed');
    if (this.inUse.length > 0) this.activityCheck.request();
  }

  dispose(): void {
    this.disposed = true;
    this.folders.dispose();
    this.announce.dispose();
    this.activityCheck.dispose();
  }

  private async checkActivity(): Promise<void> {
    const before = this.inUse;
    const now = await refreshUsage(before);
    if (now.some(({ session }, index) => session.activity !== before[index]?.session.activity)) {
      this.announce.request();
    } else if (before.length > 0) this.activityCheck.request();
  }
}

import fs, { type FSWatcher } from 'node:fs';
import path from 'node:path';
import { isMissing, messageOf } from './errors';

interface Watch {
  watcher: FSWatcher;
  /** Tells the folder from a new one of the same name. */
  identity: string;
}

/** Watches a changing set of folders, without their subfolders. A missing one is awaited. */
export class FolderWatcher {
  private readonly watches = new Map<string, Watch>();
  private readonly walStamps = new Map<string, string | undefined>();

  constructor(
    private readonly onChange: () => void,
    private readonly onProblem: (message: string) => void,
  ) {}

  watchOnly(folders: readonly string[]): void {
    const wanted = new Map(folders.map(nearestExisting).map((place) => [place.key, place]));
    for (const [key, watch] of this.watches) {
      if (wanted.get(key)?.identity !== watch.identity) this.stop(key);
    }
    for (const place of wanted.values()) if (!this.watches.has(place.key)) this.start(place);
  }

  dispose(): void {
    this.watchOnly([]);
  }

  private start({ key, folder, awaited, identity }: Place): void {
    try {
      const watcher = fs.watch(folder, { persistent: false }, (_event, name) => {
        if (
          name === null ||
          name === awaited ||
          (awaited === undefined && this.isNews(path.join(folder, name)))
        )
          this.onChange();
      });
      watcher.on('error', () => {
        this.stop(key);
        this.onChange();
      });
      this.watches.set(key, { watcher, identity });
    } catch (error) {
      if (!isMissing(error)) this.onProblem(`Cannot watch ${folder}: ${messageOf(error)}`);
    }
  }

  /** Merely reading a database touches its side files, and must not set off the next listing. */
  private isNews(file: string): boolean {
    if (file.endsWith('-shm')) return false;
    if (!file.endsWith('-wal')) return true;
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    const stamp = stats?.size ? `${stats.size} ${stats.mtimeMs}` : undefined;
    const known = this.walStamps.get(file);
    this.walStamps.set(file, stamp);
    return stamp !== known;
  }

  private stop(key: string): void {
    this.watches.get(key)?.watcher.close();
    this.watches.delete(key);
  }
}

interface Place {
  key: string;
  folder: string;
  /** The child whose creation matters, when the wanted folder does not exist yet. */
  awaited?: string;
  identity: string;
}

function nearestExisting(wanted: string): Place {
  let folder = wanted;
  let awaited: string | undefined;
  while (!fs.existsSync(folder) && path.dirname(folder) !== folder) {
    awaited = path.basename(folder);
    folder = path.dirname(folder);
  }
  const stats = fs.statSync(folder, { throwIfNoEntry: false });
  const identity = `${stats?.ino} ${stats?.birthtimeMs}`;
  return { key: `${folder}\0${awaited ?? ''}`, folder, awaited, identity };
}

import type { Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { version } from '../../package.json';
import {
  foldersIn,
  makeFolder,
  PRIVATE_FILE,
  randomToken,
  removeTree,
  sha256,
} from '../system/files';
import type { Scan } from './agent';

// Raise it whenever an agent changes what it remembers.
const VERSION = 3;

type Entries = Map<string, [stamp: string, value: unknown]>;

/**
 * Remembers what listings read from each file. On disk it lives in a folder with a random name, which
 * a purge removes; so a listing that began before the purge has nowhere to write its old titles.
 */
export class ListingCache {
  private readonly inMemory = new Map<string, Entries>();
  private readonly folder: string;

  constructor(home: string) {
    this.folder = path.join(home, 'cache');
  }

  /** Runs one agent's listing. What it does not ask for again is forgotten. */
  async scan<T>(
    agentId: string,
    list: (memory: Pick<Scan, 'remember' | 'rememberAsync'>) => Promise<T>,
  ): Promise<T> {
    const generation = await this.generation().catch(() => undefined);
    const file = generation && path.join(generation, agentId);
    const known = this.inMemory.get(agentId) ?? (await load(file));
    const seen: Entries = new Map();
    let reads = 0;
    const stampOf = ({ size, mtimeMs, ctimeMs }: Stats): string => `${size} ${mtimeMs} ${ctimeMs}`;
    const isCurrent = (source: string, stats: Stats): boolean =>
      known.get(source)?.[0] === stampOf(stats);
    const remember = <V>(source: string, stats: Stats, read: () => V): V => {
      const current = isCurrent(source, stats);
      const value = current ? (known.get(source)?.[1] as V) : read();
      if (!current) reads++;
      seen.set(source, [stampOf(stats), value]);
      return value;
    };
    const rememberAsync = async <V>(
      source: string,
      stats: Stats,
      read: () => Promise<V>,
    ): Promise<V> => {
      const fresh = isCurrent(source, stats) ? undefined : await read();
      return remember(source, stats, () => fresh as V);
    };
    const listed = await list({ remember, rememberAsync });
    // While a session runs its file changes all the time; that alone is not worth a write.
    const worthSaving = reads > (this.inMemory.has(agentId) ? 20 : 0) || seen.size < known.size;
    this.inMemory.set(agentId, seen);
    if (file && worthSaving) await save(file, seen);
    return listed;
  }

  async forget(): Promise<void> {
    await removeTree(this.folder);
  }

  private async generation(): Promise<string> {
    const [existing] = (await foldersIn(this.folder)).sort();
    if (existing) return existing;
    const created = path.join(this.folder, randomToken());
    await makeFolder(created);
    return created;
  }
}

/** The first line seals the rest, so a damaged cache or another version's is never believed. */
function sealOf(body: string): string {
  return sha256(`${VERSION} ${version}\n${body}`);
}

async function load(file: string | undefined): Promise<Entries> {
  const text = (file && (await fs.readFile(file, 'utf8').catch(() => undefined))) ?? '';
  const body = text.slice(text.indexOf('\n') + 1);
  return new Map(text.startsWith(sealOf(body)) ? (JSON.parse(body) as Entries) : []);
}

/** The cache only saves time, so failing to write it is no error. */
async function save(file: string, entries: Entries): Promise<void> {
  const draft = `${file}.${randomToken()}`;
  const body = JSON.stringify([...entries]);
  const text = `${sealOf(body)}\n${body}`;
  try {
    await fs.writeFile(draft, text, { mode: PRIVATE_FILE });
    await fs.rename(draft, file);
  } catch {
    await fs.unlink(draft).catch(() => undefined);
  }
}

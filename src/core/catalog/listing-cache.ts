import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { version } from '../../../package.json';
import type { ListingMemory } from '../../model/agent';
import { batchesOf } from '../../system/collections';
import { foldersIn, makeFolder, PRIVATE_FILE, randomToken, removeTree } from '../../system/files';
import { fs, readFileSync } from '../../system/fs';
import { NEWLINE } from '../../system/lines';

// Raise it whenever an agent changes what it remembers.
const VERSION = 7;
const SEAL_LENGTH = 40;
/** The cache may be a link to a folder that holds other things too. */
const GENERATION = /^[0-9a-f]{16}$/;
/** Short lines keep the whole cache from being in memory as text too. */
const ENTRIES_PER_LINE = 200;

type Entry = [source: string, size: number, mtimeMs: number, ctimeMs: number, value: unknown];
type Entries = Map<string, Entry>;

/**
 * Remembers what listings read from each file. On disk it lives in a folder with a random name, which
 * a purge removes; so a listing that began before the purge has nowhere to write its old titles.
 */
export class ListingCache {
  private readonly inMemory = new Map<string, Entries>();
  private readonly listed = new Set<string>();
  private readonly folder: string;

  constructor(home: string) {
    this.folder = path.join(home, 'cache');
  }

  /** Runs one agent's listing. What it does not ask for again is forgotten. */
  async use<T>(agentId: string, list: (memory: ListingMemory) => Promise<T>): Promise<T> {
    const file = await this.fileOf(agentId);
    const known = this.inMemory.get(agentId) ?? load(file);
    const seen: Entries = new Map();
    let reads = 0;
    const listed = await list({
      recall(key, { size, mtimeMs, ctimeMs }) {
        const entry = known.get(key);
        if (entry?.[1] !== size || entry[2] !== mtimeMs || entry[3] !== ctimeMs) return undefined;
        seen.set(entry[0], entry);
        return { value: entry[4] };
      },
      keep(key, { size, mtimeMs, ctimeMs }, value) {
        seen.set(key, [key, size, mtimeMs, ctimeMs, value]);
        reads++;
      },
    });
    // While a session runs its file changes all the time; that alone is not worth a write.
    const worthSaving = reads > (this.listed.has(agentId) ? 20 : 0) || seen.size < known.size;
    this.inMemory.set(agentId, seen);
    this.listed.add(agentId);
    if (file && worthSaving) await save(file, seen);
    return listed;
  }

  /** The files that the last listings of these agents saw, newest first. Only a hint at what is there now. */
  async lastSeen(agentIds: readonly string[]): Promise<{ location: string; bytes: number }[]> {
    let entries: Entry[] = [];
    for (const agentId of agentIds) {
      const known = this.inMemory.get(agentId) ?? load(await this.fileOf(agentId));
      this.inMemory.set(agentId, known);
      entries = entries.concat([...known.values()]);
    }
    return entries
      .sort((one, other) => other[2] - one[2])
      .map((entry) => ({ location: entry[0], bytes: entry[1] }));
  }

  /** Leaves the cache's own folder, in which a listing may be starting the next generation. */
  async forget(): Promise<void> {
    for (const generation of await this.generations()) await removeTree(generation);
  }

  private async fileOf(agentId: string): Promise<string | undefined> {
    const generation = await this.generation().catch(() => undefined);
    return generation && path.join(generation, agentId);
  }

  private async generations(): Promise<string[]> {
    const folders = await foldersIn(this.folder);
    return folders.filter((folder) => GENERATION.test(path.basename(folder))).sort();
  }

  private async generation(): Promise<string> {
    const [existing] = await this.generations();
    if (existing) return existing;
    const created = path.join(this.folder, randomToken());
    await makeFolder(created);
    return created;
  }
}

/** Each line begins with its seal, so a damaged cache or another version's is never believed. */
function sealOf(body: Buffer): string {
  return createHash('sha1').update(`${VERSION} ${version}\n`).update(body).digest('hex');
}

/** Most agents have no cache, and a trip through the thread pool to learn that is slow. */
function bytesOf(file: string | undefined): Buffer {
  try {
    return file && existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  } catch {
    return Buffer.alloc(0);
  }
}

function load(file: string | undefined): Entries {
  const entries: Entries = new Map();
  const bytes = bytesOf(file);
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    const body = bytes.subarray(start + SEAL_LENGTH, end);
    if (bytes.toString('latin1', start, start + SEAL_LENGTH) !== sealOf(body)) break;
    for (const entry of JSON.parse(body.toString('utf8')) as Entry[]) entries.set(entry[0], entry);
    start = end;
  }
  return entries;
}

function* linesOf(entries: Entries): Generator<Buffer> {
  for (const batch of batchesOf([...entries.values()], ENTRIES_PER_LINE)) {
    const body = Buffer.from(`${JSON.stringify(batch)}\n`);
    yield Buffer.concat([Buffer.from(sealOf(body)), body]);
  }
}

/** The cache only saves time, so failing to write it is no error. */
async function save(file: string, entries: Entries): Promise<void> {
  const draft = `${file}.${randomToken()}`;
  try {
    await fs.writeFile(draft, linesOf(entries), { mode: PRIVATE_FILE });
    await fs.rename(draft, file);
  } catch {
    await fs.unlink(draft).catch(() => undefined);
  }
}

import fs from 'node:fs/promises';
import path from 'node:path';
import type { TrashedSession } from '../../model/session';
import { unlessMissing } from '../../system/errors';
import {
  entryAt,
  exists,
  isDraft,
  namesIn,
  PRIVATE_FOLDER,
  removeFile,
  removeTree,
  syncFolder,
  writeDurably,
} from '../../system/files';
import { look, type Look } from '../../system/look';
import { safeName } from '../../system/paths';
import { measure, walk, type Size } from '../../system/trees';
import { isMountPoint } from '../../system/volumes';
import type { Placed } from '../parts/kind';
import { savedContents, savedRowFiles } from '../parts/saved';
import { MANIFEST, readManifest, type Manifest } from './manifest';
import { removeInfo, writeInfo } from './system/freedesktop';
import type { Tombstone } from './tombstones';

const SUBFOLDERS = ['files', 'records', 'shared'] as const;

export function payloadName(sessionId: string, time: Date): string {
  return `${safeName(sessionId)}-${time.toISOString().replace(/[-:.]/g, '')}`;
}

/** The folder in the trash that holds one deletion: `trash.json`, and the parts beside it. */
export class Payload {
  readonly folder: string;
  /** The trash that holds it. */
  readonly site: string;
  private readonly manifestFile: string;

  constructor(private readonly tombstone: Tombstone) {
    this.folder = tombstone.payload;
    this.site = path.dirname(this.folder);
    this.manifestFile = path.join(this.folder, MANIFEST);
  }

  /** `no` once the trash has been emptied, which only a mounted volume can show. */
  lookFor(): Promise<Look<'in-folder' | 'in-recycle-bin'>> {
    const { system, volume } = this.tombstone;
    return look(async () => {
      if (await exists(this.folder)) return 'in-folder';
      if (system?.kind === 'windows') return 'in-recycle-bin';
      if (await isMountPoint(volume)) return undefined;
      throw new Error(`Is ${volume} mounted?`);
    });
  }

  async assertReachable(): Promise<void> {
    const found = await this.lookFor();
    if (found.is === 'unknown')
      throw new Error(`${this.folder} cannot be reached. ${found.reason}`);
  }

  async create(manifest: Manifest): Promise<void> {
    const { system, deletedAt } = this.tombstone;
    if (system?.kind === 'freedesktop')
      await writeInfo(this.folder, system.returnsTo, new Date(deletedAt));
    await fs.mkdir(this.folder, { mode: PRIVATE_FOLDER });
    await this.writeManifest(manifest);
    await syncFolder(this.site);
  }

  async writeManifest(manifest: Manifest): Promise<void> {
    await writeDurably(this.manifestFile, JSON.stringify(manifest, null, 2));
  }

  /** `undefined` when there is none. Throws when it is damaged, newer, or another deletion's. */
  async readManifest(): Promise<Manifest | undefined> {
    const data = await readManifest(this.folder);
    if (data && data.deletionId !== this.tombstone.deletionId) {
      throw new Error(`${this.folder} belongs to another deletion`);
    }
    return data;
  }

  place({ contents }: Manifest): Placed[] {
    return contents.map(({ part, savedAs }) => ({
      part,
      savedAt: path.join(this.folder, savedAs),
    }));
  }

  /** The session as its agent may read it. */
  expose(manifest: Manifest): TrashedSession {
    const { sessionId, cwd, location, lineage, forkedFrom, subagents } = manifest;
    const contents = savedContents(this.place(manifest));
    return { sessionId, cwd, location, lineage, forkedFrom, subagents, ...contents };
  }

  /** Makes what has moved in durable, and measures the session's own files and rows. */
  async seal(manifest: Manifest): Promise<Size> {
    const files = path.join(this.folder, 'files');
    await unlessMissing(syncFolder(files));
    const rows = savedRowFiles(this.place(manifest));
    const [own, saved] = [await measure(files), await measure(...rows)];
    return { files: own.files, bytes: own.bytes + saved.bytes };
  }

  /** Removes a payload whose session is back in its store. Refuses while it holds the only copy. */
  async discard(): Promise<void> {
    for await (const entry of walk(path.join(this.folder, 'files'))) {
      if (!entry.stats.isDirectory() && !isDraft(entry.path))
        throw new Error(`${entry.path} was not put back`);
    }
    await this.assertOurs();
    // First, so that no half-removed payload can pass for a deleted session.
    await removeFile(this.manifestFile);
    await removeTree(this.folder);
    await this.removeRecord();
  }

  /** Erases it for good. Only a confirmed purge calls this. */
  async erase(): Promise<void> {
    await this.assertOurs();
    for (const subfolder of SUBFOLDERS) await removeTree(path.join(this.folder, subfolder));
    await removeTree(this.folder);
    await this.removeRecord();
  }

  /** Removes the desktop's record of it. */
  async removeRecord(): Promise<void> {
    if (this.tombstone.system?.kind === 'freedesktop') await removeInfo(this.folder);
  }

  /** A damaged tombstone must never turn a purge against some other folder. */
  async assertOurs(): Promise<void> {
    const stats = await entryAt(this.folder);
    if (!stats) return;
    const named = path.basename(this.folder).startsWith(`${safeName(this.tombstone.sessionId)}-`);
    const known = (name: string): boolean =>
      name === MANIFEST ||
      name.startsWith('.') ||
      SUBFOLDERS.some((subfolder) => subfolder === name);
    if (named && stats.isDirectory()) {
      if ((await exists(this.manifestFile)) || (await namesIn(this.folder)).every(known)) return;
    }
    throw new Error(`${this.folder} is not this session's payload`);
  }
}

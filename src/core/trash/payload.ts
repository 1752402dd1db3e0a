import path from 'node:path';
import type { TrashedSession } from '../../model/session';
import { unlessMissing } from '../../system/errors';
import {
  entryAt,
  exists,
  isDraft,
  isMetadata,
  namesIn,
  PRIVATE_FOLDER,
  removeFile,
  removeTree,
  syncFolder,
  writeDurably,
} from '../../system/files';
import { fs } from '../../system/fs';
import { isThisHost, type Host } from '../../system/hosts';
import { look, type Look } from '../../system/look';
import { isBelow, safeName } from '../../system/paths';
import { lookAtPath } from '../../system/presence';
import { measure, walk, type Size } from '../../system/trees';
import { mountPointOf } from '../../system/volumes';
import type { Placed } from '../parts/kind';
import { savedContents, savedRowFiles } from '../parts/saved';
import { MANIFEST, readManifest, REMAINDER, type Manifest } from './manifest';
import { followerOf, rehomedPart, type Rehoming } from './rehome';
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

  /** `no` once the trash has been emptied, which only its own host and volume can show. */
  lookFor(machine: Host): Promise<Look<'in-folder' | 'in-recycle-bin'>> {
    const { system, volume, host, deletionId } = this.tombstone;
    return look(async () => {
      const found = await lookAtPath(this.folder);
      if (found.is === 'unknown') throw new Error(`${found.reason}.`);
      if (found.is === 'yes') return 'in-folder';
      if (!isThisHost(machine, host))
        throw new Error(
          `It was deleted on the host ${host}. If that is gone for good, remove tombstones/${deletionId}.json.`,
        );
      if (system?.kind === 'windows') return 'in-recycle-bin';
      const mounted = await mountPointOf(this.folder);
      if (mounted === volume) return undefined;
      throw new Error(
        isBelow(volume, mounted)
          ? `The drive mounted at ${mounted} may hide it.`
          : `Is ${volume} mounted?`,
      );
    });
  }

  async assertReachable(machine: Host): Promise<void> {
    const found = await this.lookFor(machine);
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
    const { rehoming } = this.tombstone;
    return data && rehoming ? rehomedManifest(data, rehoming) : data;
  }

  place({ contents, trashedBecause, isUnpacked }: Manifest): Placed[] {
    const { rehoming } = this.tombstone;
    return contents.map(({ part, savedAs }) => ({
      part,
      savedAt: path.join(this.folder, savedAs),
      ...((trashedBecause || isUnpacked) && { mayHaveStayed: true }),
      ...(rehoming && { follow: followerOf(rehoming) }),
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
    await this.assertPutBack();
    await this.assertOurs();
    // First, so that no half-removed payload can pass for a deleted session.
    await removeFile(this.manifestFile);
    await removeTree(this.folder);
    await this.removeRecord();
  }

  /** As `discard`, but these items stay. Returns their size. */
  async keepOnly(manifest: Manifest, kept: readonly Placed[]): Promise<Size> {
    const keptPaths = kept.map(({ savedAt }) => savedAt);
    await this.assertPutBack(keptPaths);
    const size = await measure(...keptPaths);
    const contents = manifest.contents.filter(({ savedAs }) =>
      keptPaths.includes(path.join(this.folder, savedAs)),
    );
    await this.writeManifest({ ...manifest, ...size, ...REMAINDER, complete: true, contents });
    for (const subfolder of SUBFOLDERS.map((name) => path.join(this.folder, name))) {
      for (const saved of (await namesIn(subfolder)).map((name) => path.join(subfolder, name)))
        if (!keptPaths.includes(saved)) await removeTree(saved);
    }
    return size;
  }

  /** Only `files` holds what is nowhere else. */
  private async assertPutBack(except: readonly string[] = []): Promise<void> {
    for await (const { path: file, stats } of walk(path.join(this.folder, 'files'))) {
      if (stats.isDirectory() || isDraft(file) || isMetadata(file)) continue;
      if (!except.some((kept) => kept === file || isBelow(kept, file)))
        throw new Error(`${file} was not put back`);
    }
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
      isMetadata(name) ||
      SUBFOLDERS.some((subfolder) => subfolder === name);
    if (named && stats.isDirectory()) {
      if ((await exists(this.manifestFile)) || (await namesIn(this.folder)).every(known)) return;
    }
    throw new Error(`${this.folder} is not this session's payload`);
  }
}

function rehomedManifest(manifest: Manifest, rehoming: Rehoming): Manifest {
  const follow = followerOf(rehoming);
  const { location, contents, left } = manifest;
  return {
    ...manifest,
    location: follow(location),
    contents: contents.map((each) => ({ ...each, part: rehomedPart(each.part, rehoming) })),
    left: left?.map((each) => ({ ...each, path: follow(each.path) })),
    // Only release 0.1.0 goes by these, and they name files.
    renewal: {},
    hardLinked: undefined,
  };
}

/** Leaves out those whose payload cannot be read. */
export async function exposeReadable(tombstones: readonly Tombstone[]): Promise<TrashedSession[]> {
  const sessions: TrashedSession[] = [];
  for (const tombstone of tombstones) {
    const payload = new Payload(tombstone);
    const manifest = await payload.readManifest().catch(() => undefined);
    if (manifest) sessions.push(payload.expose(manifest));
  }
  return sessions;
}

import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod/mini';
import { unlessMissing } from '../../system/errors';
import {
  entryAt,
  exists,
  makeFolder,
  namesIn,
  PRIVATE_FOLDER,
  readJson,
  removeFile,
  removeTree,
  syncFolder,
  writeDurably,
} from '../../system/files';
import { isBelow, safeName } from '../../system/paths';
import { measure, walk, type Size } from '../../system/trees';
import { isMountPoint } from '../../system/volumes';
import type { TrashedSession } from '../agent';
import type { Placed } from '../parts/kind';
import { kindOf } from '../parts/kinds';
import { readSavedRows } from '../parts/rows/saved-rows';
import { partSchema, renewalSchema, type Part } from '../parts/schema';
import { refuseNewerFormat } from './format';
import { deletionFields, type Tombstone } from './tombstones';

const MANIFEST = 'trash.json';
const SHELVES = ['files', 'records', 'shared'] as const;

const manifestSchema = z.object({
  ...deletionFields,
  todos: z.number(),
  renewal: renewalSchema,
  /** Parts that lie behind a link out of the store, and so stayed. */
  unreached: z.array(z.string()),
  contents: z.array(
    z.object({
      part: partSchema,
      savedAs: z.string().check(z.regex(/^(files|records|shared)\/\d+-[\w.@-]*$/)),
    }),
  ),
});

export type Manifest = z.infer<typeof manifestSchema>;

export function contentsOf(parts: readonly Part[]): Manifest['contents'] {
  return parts.map((part, index) => {
    const { shelf } = kindOf(part.kind);
    const suffix = shelf === 'records' ? '.saved' : '';
    return { part, savedAs: `${shelf}/${index}-${safeName(path.basename(part.path))}${suffix}` };
  });
}

export function payloadName(sessionId: string, time: Date): string {
  return `${safeName(sessionId)}-${time.toISOString().replace(/[-:.]/g, '')}`;
}

/** The folder in the trash that holds one deletion: `trash.json`, and the parts beside it. */
export class Payload {
  readonly folder: string;
  private readonly manifestFile: string;

  constructor(private readonly tombstone: Tombstone) {
    this.folder = tombstone.payload;
    this.manifestFile = path.join(this.folder, MANIFEST);
  }

  async presence(): Promise<'present' | 'gone' | 'unreachable'> {
    try {
      if (await exists(this.folder)) return 'present';
      return (await isMountPoint(this.tombstone.volume)) ? 'gone' : 'unreachable';
    } catch {
      return 'unreachable';
    }
  }

  async assertReachable(): Promise<void> {
    if ((await this.presence()) !== 'unreachable') return;
    throw new Error(`${this.folder} cannot be reached. Is ${this.tombstone.volume} mounted?`);
  }

  async create(manifest: Manifest): Promise<void> {
    await makeFolder(path.dirname(this.folder));
    await fs.mkdir(this.folder, { mode: PRIVATE_FOLDER });
    await this.writeManifest(manifest);
    await syncFolder(path.dirname(this.folder));
  }

  async writeManifest(manifest: Manifest): Promise<void> {
    await writeDurably(this.manifestFile, JSON.stringify(manifest, null, 2));
  }

  /** `undefined` when there is none. Throws when it is damaged, newer, or another deletion's. */
  async readManifest(): Promise<Manifest | undefined> {
    if (!(await exists(this.manifestFile))) return undefined;
    const stored = await readJson(this.manifestFile);
    refuseNewerFormat(this.manifestFile, stored);
    const { data } = z.safeParse(manifestSchema, stored);
    if (!data) throw new DamagedManifest(`${this.manifestFile} is damaged`);
    if (data.deletionId !== this.tombstone.deletionId) {
      throw new Error(`${this.folder} belongs to another deletion`);
    }
    return data;
  }

  place({ contents }: Manifest): Placed[] {
    return contents.map(({ part, savedAs }) => ({ part, slot: path.join(this.folder, savedAs) }));
  }

  /** The session as its agent may read it. */
  expose(manifest: Manifest): TrashedSession {
    const items = this.place(manifest);
    const copies = items.filter(({ part }) => kindOf(part.kind).shelf !== 'records');
    return {
      ...manifest,
      parts: items.map(({ part }) => part),
      async *savedRows(database, table) {
        for (const { part, slot } of items) {
          if (part.kind === 'rows' && part.path === database) yield* readSavedRows(slot, table);
        }
      },
      locate(original) {
        const item = copies.find(
          ({ part }) => part.path === original || isBelow(part.path, original),
        );
        return item && path.join(item.slot, path.relative(item.part.path, original));
      },
    };
  }

  /** Makes what has moved in durable, and measures the session's own files. */
  async seal(): Promise<Size> {
    const files = path.join(this.folder, 'files');
    await unlessMissing(syncFolder(files));
    return measure(files);
  }

  /** Removes a payload whose session is back in its store. Refuses while it holds the only copy. */
  async discard(): Promise<void> {
    for await (const entry of walk(path.join(this.folder, 'files'))) {
      const isDraft = path.basename(entry.path).startsWith('.session-registry-');
      if (!entry.stats.isDirectory() && !isDraft) throw new Error(`${entry.path} was not put back`);
    }
    await this.assertOurs();
    // First, so that no half-removed payload can pass for a deleted session.
    await removeFile(this.manifestFile);
    await removeTree(this.folder);
  }

  /** Erases it for good. Only a confirmed purge calls this. */
  async erase(): Promise<void> {
    await this.assertOurs();
    for (const shelf of SHELVES) await removeTree(path.join(this.folder, shelf));
    await removeTree(this.folder);
  }

  /** A damaged tombstone must never turn a purge against some other folder. */
  async assertOurs(): Promise<void> {
    const stats = await entryAt(this.folder);
    if (!stats) return;
    const named = path.basename(this.folder).startsWith(`${safeName(this.tombstone.sessionId)}-`);
    const known = (name: string): boolean =>
      name === MANIFEST || name.startsWith('.') || SHELVES.some((shelf) => shelf === name);
    if (named && stats.isDirectory()) {
      if ((await exists(this.manifestFile)) || (await namesIn(this.folder)).every(known)) return;
    }
    throw new Error(`${this.folder} is not this session's payload`);
  }
}

export class DamagedManifest extends Error {}

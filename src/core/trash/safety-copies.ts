import path from 'node:path';
import * as z from 'zod/mini';
import type { Session } from '../../model/result';
import {
  draftOf,
  makeFolder,
  namesIn,
  removeFile,
  removeTree,
  sha256,
  writeDurably,
} from '../../system/files';
import { fs } from '../../system/fs';
import { parseJson } from '../../system/json';
import { safeName } from '../../system/paths';
import { readIfThere, statUnlessAbsent } from '../../system/presence';
import { partSchema } from '../parts/schema';
import { refuseNewerFormat } from './format';
import { savedAsSchema } from './manifest';
import { rehome, rehomedPart, type Rehoming, type User } from './rehome';
import { deletionFields, settingSchema } from './tombstones';

const NAME = /^([\w.@-]+)\.[0-9a-f]{16}\.[0-9a-f]{8}(?=(?:\.json)?$)/;
const UNFINISHED = 'unfinished.json';

const packedFile = z.object({
  /** The gzip file in the copy's folder. Only its first `packedBytes` count. */
  packed: z.string().check(z.regex(/^[\w.@-]+\.gz$/)),
  packedBytes: z.number(),
  size: z.number(),
  /** Of a file's two ends, or of all of a file of records. For a database, its time. */
  digest: z.string(),
  inode: z.number(),
});

const copiedEntry = z.object({
  /** Below its part's path. For records, it is added to `savedAs`. */
  name: z.string().check(z.refine((name) => !name.split(/[\\/]/).includes('..'))),
  mode: z.number(),
  mtimeMs: z.number(),
  /** A folder has neither. */
  file: z.optional(packedFile),
  link: z.optional(z.string()),
  /** The store no longer has this file. */
  isGone: z.optional(z.boolean()),
});

const copySchema = z.object({
  /** They become the tombstone's. Until then `deletedAt` is the time of the copy. */
  ...deletionFields,
  roots: z.array(z.string()),
  setting: settingSchema,
  todos: z.number(),
  unreached: z.array(z.string()),
  /** How the session was listed. */
  stamp: z.string(),
  contents: z.array(
    z.object({
      part: partSchema,
      savedAs: savedAsSchema,
      /** For records: the state of the files that they were read from. */
      version: z.optional(z.string()),
      entries: z.array(copiedEntry),
    }),
  ),
});

/** The files that are packed already for a copy's next state, by their paths in the store. */
const unfinishedSchema = z.record(z.string(), packedFile);

export type PackedFile = z.infer<typeof packedFile>;
export type CopiedEntry = z.infer<typeof copiedEntry>;
export type SafetyCopy = z.infer<typeof copySchema> & { rehoming?: Rehoming };
export type CopiedPart = SafetyCopy['contents'][number];
type Named = Pick<Session, 'agent' | 'sessionId' | 'location'>;

/** The start of the names of an id's copies. */
export function idPrefixOf({ agent, sessionId }: Omit<Named, 'location'>): string {
  return `${safeName(agent)}.${sha256(sessionId).slice(0, 16)}.`;
}

/** A listing tells from the names alone which sessions have a copy, and which copies no session. */
export function copyNameOf(session: Named): string {
  return idPrefixOf(session) + sha256(session.location).slice(0, 8);
}

export function agentOfCopy(name: string): string {
  return NAME.exec(name)?.[1] ?? '';
}

export function packedFilesOf({ contents }: SafetyCopy): PackedFile[] {
  return contents.flatMap(({ entries }) => entries.flatMap(({ file }) => file ?? []));
}

/**
 * Each safety copy is a folder of gzip files, and beside it the record that makes it count. Only the
 * holder of the lock may change one, so none can come back after its purge.
 */
export class CopyStore {
  readonly folder: string;
  private readonly copies: string;
  /** Records on their way into a copy. */
  readonly staging: string;
  /** A copy on its way into the trash. Hidden, and named like no payload. */
  readonly unpacking: string;

  constructor(private readonly user: User) {
    const { home } = user;
    this.folder = path.join(home, 'safety');
    this.copies = path.join(this.folder, 'copies');
    this.staging = path.join(this.copies, '.staging');
    this.unpacking = path.join(home, 'trash', '.unpacking');
  }

  /** `begun` are the copies that have a folder but no record yet. */
  async names(): Promise<{ whole: Set<string>; begun: string[] }> {
    const [whole, folders] = [new Set<string>(), [] as string[]];
    for (const entry of statUnlessAbsent(this.copies) ? await namesIn(this.copies) : []) {
      const name = NAME.exec(entry)?.[0];
      if (name === entry) folders.push(name);
      else if (name) whole.add(name);
    }
    return { whole, begun: folders.filter((name) => !whole.has(name)) };
  }

  folderOf(name: string): string {
    return `${this.copies}${path.sep}${name}`;
  }

  /** Throws if its record is damaged or newer. */
  read(name: string): SafetyCopy | undefined {
    const stored = this.glanceAt(name);
    if (!stored) return undefined;
    const { data } = z.safeParse(copySchema, stored.copy);
    if (!data)
      throw new Error(
        `${this.recordOf(name)} is damaged. Its files, in the folder of that name, open with gunzip`,
      );
    const ours = rehome(this.user, data);
    if (!ours) return data;
    const { rehoming, contents } = ours;
    return {
      ...ours,
      contents: contents.map((each) => ({ ...each, part: rehomedPart(each.part, rehoming) })),
    };
  }

  /** As `read`, but quicker and unchecked: what it gives may have any shape. */
  glanceAt(name: string): { copy: SafetyCopy; recordBytes: number } | undefined {
    const text = readIfThere(this.recordOf(name));
    if (text === undefined) return undefined;
    const copy = parseJson(text) as SafetyCopy;
    refuseNewerFormat(this.recordOf(name), copy);
    return { copy, recordBytes: text.length };
  }

  async write(name: string, copy: SafetyCopy): Promise<void> {
    await writeDurably(this.recordOf(name), JSON.stringify(z.parse(copySchema, copy)));
    await this.keepOnly(name, packedFilesOf(copy));
  }

  readUnfinished(name: string): Record<string, PackedFile> {
    const text = readIfThere(path.join(this.folderOf(name), UNFINISHED));
    return z.safeParse(unfinishedSchema, parseJson(text ?? '')).data ?? {};
  }

  async writeUnfinished(name: string, files: Record<string, PackedFile>): Promise<void> {
    await writeDurably(path.join(this.folderOf(name), UNFINISHED), JSON.stringify(files));
  }

  /** Takes back what was packed since the record was written. */
  async abandonUpdate(name: string, copy: SafetyCopy | undefined): Promise<void> {
    if (!copy) return this.remove(name);
    const files = packedFilesOf(copy);
    await this.keepOnly(name, files);
    for (const { packed, packedBytes } of files) {
      const file = path.join(this.folderOf(name), packed);
      if ((statUnlessAbsent(file)?.size ?? 0) > packedBytes) await fs.truncate(file, packedBytes);
    }
  }

  async remove(name: string): Promise<void> {
    await removeFile(draftOf(this.recordOf(name)));
    await removeFile(this.recordOf(name));
    await removeTree(this.folderOf(name));
  }

  async beginStaging(): Promise<void> {
    await removeTree(this.staging);
    await makeFolder(this.staging);
  }

  /** After a crash, these hold text of any session. */
  async clearScratch(): Promise<void> {
    await removeTree(this.staging);
    await removeTree(this.unpacking);
  }

  private async keepOnly(name: string, files: readonly PackedFile[]): Promise<void> {
    const kept = new Set(files.map(({ packed }) => packed));
    for (const entry of await namesIn(this.folderOf(name)))
      if (!kept.has(entry)) await removeTree(path.join(this.folderOf(name), entry));
  }

  private recordOf(name: string): string {
    return `${this.folderOf(name)}.json`;
  }
}

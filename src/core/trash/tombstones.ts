import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf } from '../../system/errors';
import {
  draftOf,
  isMetadata,
  makeFolder,
  namesIn,
  removeFile,
  writeDurably,
} from '../../system/files';
import { parseJson } from '../../system/json';
import { lookAtPath, readIfThere } from '../../system/presence';
import { RegistryError } from '../outcomes';
import { partSchema } from '../parts/schema';
import { FORMAT, refuseNewerFormat } from './format';

const isoTime = z.string().check(z.refine((text) => !Number.isNaN(Date.parse(text))));

const identity = {
  format: z.literal(FORMAT),
  deletionId: z.string().check(z.regex(/^[\w-]+$/)),
  sessionId: z.string(),
  agent: z.string(),
  host: z.string(),
  deletedAt: isoTime,
};

/** What the tombstone and `trash.json` both say, so that either can stand in for the other. */
export const deletionFields = {
  ...identity,
  title: z.string(),
  cwd: z.nullable(z.string()),
  updatedAt: isoTime,
  /** Where the live session was. */
  location: z.string(),
  projectNames: z.optional(z.array(z.string())),
  lineage: z.optional(z.string()),
  forkedFrom: z.optional(z.string()),
  dependsOn: z.optional(z.array(z.string())),
  subagents: z.array(z.string()),
  files: z.number(),
  bytes: z.number(),
};

const tombstoneSchema = z.object({
  ...deletionFields,
  state: z.enum(['deleting', 'tombstoned', 'restoring', 'purging']),
  payload: z.string(),
  /** The payload's mount point, which tells an emptied trash from an unmounted one. */
  volume: z.string(),
  /** The agent's roots at the delete, since a terminal and an editor can differ in their variables. */
  roots: z.optional(z.array(z.string())),
  /** Set in a system's trash. `returnsTo` is where that system's own Restore puts the payload. */
  system: z.optional(
    z.object({ kind: z.enum(['freedesktop', 'macos', 'windows']), returnsTo: z.string() }),
  ),
  /** While deleting: the process that waits for the editor's own question. */
  awaiting: z.optional(z.object({ pid: z.number(), start: z.string(), namespace: z.string() })),
  /** The shared blobs that it uses, so that a purge can spare them without reading its payload. */
  blobs: z.array(z.string()),
  /** While purging, and in the Recycle Bin: what is to be removed from the agent's store. */
  parts: z.optional(z.array(partSchema)),
  problem: z.optional(z.string()),
});

/** What a purge has still to remove from the agent's store. It holds no text of the session. */
const cleanupSchema = z.object({
  ...identity,
  state: z.literal('cleanup'),
  parts: z.array(partSchema),
  attempts: z.number(),
  retryAt: z.optional(isoTime),
  problem: z.optional(z.string()),
});

const recordSchema = z.union([tombstoneSchema, cleanupSchema]);

export type Tombstone = z.infer<typeof tombstoneSchema>;
export type CleanupRecord = z.infer<typeof cleanupSchema>;

export interface Journal {
  tombstones: Tombstone[];
  cleanups: CleanupRecord[];
  /** The deletion ids of records in a newer format. */
  newer: string[];
  /** One for each record that cannot be read. */
  warnings: string[];
}

/** One small file for each deletion. It is the journal too: written before anything moves. */
export class TombstoneStore {
  readonly folder: string;

  constructor(home: string) {
    this.folder = path.join(home, 'tombstones');
  }

  async read(): Promise<Journal> {
    const journal: Journal = { tombstones: [], cleanups: [], newer: [], warnings: [] };
    const folder = await lookAtPath(this.folder);
    if (folder.is === 'unknown') throw new Error(`The Trash cannot be read: ${folder.reason}`);
    for (const name of await namesIn(this.folder)) {
      if (!name.endsWith('.json') || isMetadata(name)) continue;
      try {
        const record = readRecord(path.join(this.folder, name));
        if (record?.state === 'cleanup') journal.cleanups.push(record);
        else if (record) journal.tombstones.push(record);
      } catch (error) {
        if (error instanceof RegistryError) journal.newer.push(path.basename(name, '.json'));
        journal.warnings.push(messageOf(error));
      }
    }
    return journal;
  }

  async write(record: Tombstone | CleanupRecord): Promise<void> {
    await makeFolder(this.folder);
    // Through the schema, so that nothing is written that could not be read again.
    await writeDurably(this.fileOf(record), JSON.stringify(z.parse(recordSchema, record), null, 2));
  }

  async remove(record: Tombstone | CleanupRecord): Promise<void> {
    await removeFile(draftOf(this.fileOf(record)));
    await removeFile(this.fileOf(record));
  }

  /** Removes half-written records, which hold titles. Only for the holder of the lock. */
  async discardDrafts(): Promise<void> {
    for (const name of await namesIn(this.folder)) {
      if (name.endsWith('.tmp')) await removeFile(path.join(this.folder, name));
    }
  }

  private fileOf({ deletionId }: Tombstone | CleanupRecord): string {
    return path.join(this.folder, `${deletionId}.json`);
  }
}

function readRecord(file: string): Tombstone | CleanupRecord | undefined {
  const text = readIfThere(file);
  if (text === undefined) return undefined;
  const stored = parseJson(text);
  refuseNewerFormat(file, stored);
  const { data } = z.safeParse(recordSchema, stored);
  if (data?.deletionId !== path.basename(file, '.json')) throw new Error(`${file} is damaged.`);
  return data;
}

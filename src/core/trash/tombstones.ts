import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { once } from '../../system/collections';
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
import { projectName } from '../../system/paths';
import { lookAtPath, readIfThere } from '../../system/presence';
import { mountPointOf } from '../../system/volumes';
import { RegistryError } from '../outcomes';
import { partSchema } from '../parts/schema';
import { sparesUsedRows } from '../parts/traits';
import { FORMAT, GUARDED_FORMAT, isoTime, refuseNewerFormat } from './format';
import { followerOf, homeAround, rehome, rehomedPart, type Rehoming, type User } from './rehome';

const identity = {
  format: z.literal([FORMAT, GUARDED_FORMAT]),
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
  branch: z.optional(z.string()),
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
  /** The session is live again, and this is only what its restore could not put back. */
  isRemainder: z.optional(z.boolean()),
  /** It was made from a safety copy, and took nothing from the store. */
  trashedBecause: z.optional(z.enum(['vanished', 'truncated', 'shrunk'])),
};

export const settingSchema = z.object({
  store: z.string(),
  home: z.optional(z.string()),
  variables: z.record(z.string(), z.nullable(z.string())),
  tmpdir: z.string(),
  extraRoots: z.array(z.string()),
});

const tombstoneSchema = z.object({
  ...deletionFields,
  state: z.enum(['deleting', 'tombstoned', 'restoring', 'purging']),
  payload: z.string(),
  /** Where the delete put the payload, if it has been found in another trash since. */
  formerPayload: z.optional(z.string()),
  /** The payload's mount point, which tells an emptied trash from an unmounted one. */
  volume: z.string(),
  /** The agent's roots at the delete, since a terminal and an editor can differ in their variables. */
  roots: z.optional(z.array(z.string())),
  setting: z.optional(settingSchema),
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
  /** While purging: the places that are still to be searched, for which the payload is kept. */
  search: z.optional(
    z.object({ places: z.array(z.string()), attempts: z.number(), retryAt: isoTime }),
  ),
  problem: z.optional(z.string()),
});

/** What a purge has still to remove from the agent's store. It holds no text of the session. */
const cleanupSchema = z.object({
  ...identity,
  state: z.literal('cleanup'),
  setting: z.optional(settingSchema),
  parts: z.array(partSchema),
  attempts: z.number(),
  retryAt: z.optional(isoTime),
  problem: z.optional(z.string()),
});

const recordSchema = z.union([tombstoneSchema, cleanupSchema]);

export type DeletionFacts = z.infer<z.ZodMiniObject<typeof deletionFields>>;
/** With `rehoming`, its paths are no longer those of the user who made it. */
export type Tombstone = z.infer<typeof tombstoneSchema> & { rehoming?: Rehoming };
export type CleanupRecord = z.infer<typeof cleanupSchema> & { rehoming?: Rehoming };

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

  /** `sites` are the trashes that this process can list. */
  constructor(
    home: string,
    private readonly sites: () => readonly string[],
    private readonly user: User,
  ) {
    this.folder = path.join(home, 'tombstones');
  }

  async read(): Promise<Journal> {
    const journal: Journal = { tombstones: [], cleanups: [], newer: [], warnings: [] };
    const sites = once(this.sites);
    const folder = await lookAtPath(this.folder);
    if (folder.is === 'unknown') throw new Error(`The Trash cannot be read: ${folder.reason}`);
    for (const name of await namesIn(this.folder)) {
      if (!name.endsWith('.json') || isMetadata(name)) continue;
      try {
        const record = readRecord(path.join(this.folder, name));
        if (record?.state === 'cleanup') journal.cleanups.push(asOurCleanup(this.user, record));
        else if (record)
          journal.tombstones.push(asOurs(this.user, await followMove(record, sites())));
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
    const stored = z.parse(recordSchema, {
      ...record,
      ...record.rehoming?.stored,
      format: formatOf(record),
    });
    await writeDurably(this.fileOf(record), JSON.stringify(stored, null, 2));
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

  fileOf({ deletionId }: Tombstone | CleanupRecord): string {
    return path.join(this.folder, `${deletionId}.json`);
  }
}

function formatOf(record: Tombstone | CleanupRecord): Tombstone['format'] {
  const isNewKind = record.state !== 'cleanup' && (record.isRemainder || record.search);
  return isNewKind || record.parts?.some(sparesUsedRows) ? GUARDED_FORMAT : FORMAT;
}

/**
 * A home that was moved, or that a container mounts at another path, has its payloads in a trash that
 * their tombstones do not name. The files are not corrected, since both paths may be in use.
 */
async function followMove(tombstone: Tombstone, sites: readonly string[]): Promise<Tombstone> {
  if (tombstone.system || sites.includes(path.dirname(tombstone.payload))) return tombstone;
  const payload = sites
    .map((site) => path.join(site, projectName(tombstone.payload)))
    .find((folder) => fs.existsSync(folder));
  if (!payload) return tombstone;
  const volume = await mountPointOf(payload);
  return { ...tombstone, payload, volume, formerPayload: tombstone.payload };
}

function asOurs(user: User, tombstone: Tombstone): Tombstone {
  const { setting, roots, payload, formerPayload, location, system } = tombstone;
  const isAtHome =
    roots && !formerPayload && path.dirname(payload) === path.join(user.home, 'trash');
  const home = setting?.home ?? (isAtHome ? undefined : homeAround(user, payload, location));
  const ours = rehome(user, tombstone, home);
  if (!ours) return tombstone;
  const follow = followerOf(ours.rehoming);
  return {
    ...ours,
    // Even if it is not there: the one in the other user's home is not ours to move or erase.
    ...(!formerPayload &&
      follow(payload) !== payload && { payload: follow(payload), formerPayload: payload }),
    system: system && { ...system, returnsTo: follow(system.returnsTo) },
    blobs: ours.blobs.map(follow),
    parts: ours.parts?.map((part) => rehomedPart(part, ours.rehoming)),
  };
}

function asOurCleanup(user: User, cleanup: CleanupRecord): CleanupRecord {
  const ours = rehome(user, cleanup);
  return ours
    ? { ...ours, parts: ours.parts.map((part) => rehomedPart(part, ours.rehoming)) }
    : cleanup;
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

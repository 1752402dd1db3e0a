import path from 'node:path';
import { memoize, once, unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { entryAt } from '../../system/files';
import { splitLines, upToScanLimit } from '../../system/lines';
import { lookAtPath } from '../../system/presence';
import type { Store } from '../kit/description';
import { entriesSeenIn, foldersOrLinksIn, isThere } from '../kit/side-places';
import { readLog } from './frames';
import { everySessionFolder } from './list';
import { logsIn } from './log';
import { idOfName, shelvesOf, storeOf, TEMP_MARKER } from './places';
import { findSpills, type Spills } from './spills';

const REFERENCE =
  /sha256:([0-9a-f]{64})|session-[0-9a-f]{12}[\\/]+([0-9a-f]{12})-|dsh-subprocess-\d+-\d+-([0-9a-f]{12})-/g;
/** The words with which the Harness hands a file to a session. */
const HANDED_OVER = /stored at|full output/;

/**
 * `handed` leaves out a spill whose path the session has merely seen, as in a folder's listing. That
 * is enough to keep a file, but not to remove it.
 */
type Reach = 'handed' | 'mentioned';

/** Builds a function that finds the attachments and spills of the session in a folder. */
export function blobFinder(spills: Spills, reach: Reach): (folder: string) => Promise<string[]> {
  const attachmentsIn = memoize(findAttachments);
  const referencesOfSpill = memoize((file: string) => referencesIn(file, reach));
  return async (folder) => {
    const attachments = await attachmentsIn(storeOf(folder));
    const own = spills.filesOf(idOfName(path.basename(folder)));
    // No log need be read while there is nothing to point at.
    if (attachments.size + spills.spills.size + spills.outputs.size === 0) return own;
    const references: string[] = [];
    for (const { file } of logsIn(folder)) references.push(...(await referencesIn(file, reach)));
    const spilled = unique([...own, ...references.flatMap((key) => spills.spills.get(key) ?? [])]);
    // A command's result can itself be spilled, along with the path of its full output.
    for (const file of spills.outputs.size > 0 ? spilled : []) {
      references.push(...(await referencesOfSpill(file)));
    }
    const others = references.flatMap(
      (key) => attachments.get(key) ?? spills.outputs.get(key) ?? [],
    );
    return unique([...spilled, ...others]);
  };
}

/** As `blobFinder`, for when only what lies in the temp folder matters. With none there, it reads no log. */
export function spillFinder(machine: Machine): (folder: string) => Promise<string[]> {
  const finderOf = once(async () => {
    const spills = await findSpills(machine);
    return spills.spills.size + spills.outputs.size > 0 ? blobFinder(spills, 'handed') : undefined;
  });
  return async (folder) => (await finderOf())?.(folder) ?? [];
}

/** Reads the stores afresh: a folder that a listing skips with a warning must fail here. */
export async function sharedFilesInUse(
  machine: Machine,
  stores: readonly Store[],
  blobs: readonly string[],
): Promise<Set<string>> {
  const blobsOf = blobFinder(await findSpills(machine), 'mentioned');
  const unused = new Set(blobs);
  for (const store of stores) {
    for (const folder of await everySessionFolder(store)) {
      if (unused.size === 0 || !(await isThere(folder))) continue;
      for (const blob of await blobsOf(folder)) unused.delete(blob);
    }
  }
  return new Set(blobs.filter((blob) => !unused.has(blob)));
}

/** What a store keeps under each SHA-256. */
async function findAttachments(store: string): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  for (const shelf of shelvesOf(store)) {
    // A delete names a shelf that cannot be seen.
    if ((await lookAtPath(shelf)).is !== 'yes') continue;
    for (const bucket of await foldersOrLinksIn(shelf)) {
      for (const { name: digest } of await entriesSeenIn(bucket)) {
        found.set(digest, [...(found.get(digest) ?? []), path.join(bucket, digest)]);
      }
    }
  }
  return found;
}

/** The digests of the attachments, and the random digits of the spills, that a file names. */
async function referencesIn(file: string, reach: Reach): Promise<Set<string>> {
  const found = new Set<string>();
  const isToBeRead = reach === 'handed' ? (await entryAt(file))?.isFile() : await isThere(file);
  if (!isToBeRead) return found;
  // To keep a file that another session needs, all of that session's log must be read.
  const chunks = reach === 'handed' ? upToScanLimit(readLog(file)) : readLog(file);
  for await (const lines of splitLines(chunks)) {
    for (const { bytes } of lines) {
      if (!bytes.includes('sha256:') && !bytes.includes(TEMP_MARKER)) continue;
      const line = bytes.toString('latin1');
      const spillsCount = reach === 'mentioned' || HANDED_OVER.test(line);
      for (const [, digest, spill, output] of line.matchAll(REFERENCE)) {
        const key = digest ?? (spillsCount ? (spill ?? output) : undefined);
        if (key) found.add(key);
      }
    }
  }
  return found;
}

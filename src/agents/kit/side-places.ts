import type { Dirent } from 'node:fs';
import path from 'node:path';
import type { Remaining } from '../../model/result';
import { entryAt, isMetadata, readJson } from '../../system/files';
import { fs } from '../../system/fs';
import { JsonDocument } from '../../system/json-document';
import { valueOf } from '../../system/look';
import { resolveLinks } from '../../system/paths';
import { lookAtPath } from '../../system/presence';
import { walk } from '../../system/trees';
import type { Purged, TraceRule } from './description';

// Readers for where "nothing" decides that a session is gone, empty or unshared. They follow links,
// and throw where those of `system/files` give nothing: at a broken link, and at damage.

export async function isThere(place: string): Promise<boolean> {
  const found = await lookAtPath(place);
  return found.is !== 'no' && Boolean(valueOf(found));
}

/** Throws if something may be at this path that cannot be seen, as behind a broken link. */
export async function assertVisible(place: string): Promise<void> {
  await isThere(place);
}

/** A folder's entries, without a file manager's. None only if there is no such folder. */
export async function entriesSeenIn(folder: string): Promise<Dirent[]> {
  const entries = (await isThere(folder)) ? await fs.readdir(folder, { withFileTypes: true }) : [];
  return entries.filter(({ name }) => !isMetadata(name));
}

/** The paths of the folders in a folder, and of the links that may lead to one. */
export async function foldersOrLinksIn(folder: string): Promise<string[]> {
  const found: string[] = [];
  for (const entry of await entriesSeenIn(folder)) {
    const place = path.join(folder, entry.name);
    const target = entry.isSymbolicLink() ? await lookAtPath(place) : undefined;
    if (target ? target.is !== 'yes' || target.value.isDirectory() : entry.isDirectory())
      found.push(place);
  }
  return found;
}

/** As `readJson`, also of a file that is a link. */
export async function readLinkedJson(file: string): Promise<unknown> {
  return readJson(await resolveLinks(file));
}

/** A JSON file's value. `undefined` only if there is no such file. */
export async function readSoundJson(file: string): Promise<unknown> {
  if (!(await isThere(file))) return undefined;
  const value = await readLinkedJson(file);
  if (value === undefined) throw new Error(`${file} is not valid JSON`);
  return value;
}

/** A place that is a link may be another store's too, and so hold the ids of its live sessions. */
export async function assertUnshared(...places: string[]): Promise<void> {
  for (const place of places) {
    const stats = (await isThere(place)) ? await entryAt(place) : undefined;
    if (stats?.isSymbolicLink() || (stats?.isFile() && stats.nlink > 1))
      throw new Error(`${place} is a link, and may be shared with another store`);
  }
}

/**
 * For `holdsWork`: whether anything at or below a path holds something, besides the regular files
 * whose relative path, with `/`, is `usual`. A link may lead to anything.
 */
export async function holdsMoreThan(target: string, usual?: RegExp): Promise<boolean> {
  for await (const { path: file, stats } of walk(target)) {
    if (stats.isSymbolicLink()) return true;
    if (!stats.isFile() || stats.size === 0 || isMetadata(file)) continue;
    if (!usual?.test(path.relative(target, file).replaceAll(path.sep, '/'))) return true;
  }
  return false;
}

/** For `Footprint.left`: those of the places that cannot be seen. */
export async function unseenAmong(places: readonly string[]): Promise<Remaining[]> {
  const unseen: Remaining[] = [];
  for (const place of places) {
    const found = await lookAtPath(place);
    if (found.is === 'unknown')
      unseen.push({ path: place, why: `It may hold more of the session, but ${found.reason}.` });
  }
  return unseen;
}

/**
 * Builds a function for `Footprint.left`. It gives the places that cannot be seen, and the JSON files
 * among them that are damaged and name one of the ids.
 */
export async function leftFinder(
  places: readonly string[],
): Promise<(ids: readonly string[]) => Remaining[]> {
  const unseen = await unseenAmong(places);
  const damaged: { file: string; bytes: Buffer }[] = [];
  for (const file of places.filter((each) => each.endsWith('.json'))) {
    const found = await lookAtPath(file);
    if (found.is !== 'yes' || !found.value.isFile()) continue;
    const bytes = await fs.readFile(file);
    if (!new JsonDocument(bytes).readable) damaged.push({ file, bytes });
  }
  const why = 'It names the session, but is damaged, and was left as it is.';
  return (ids) => [
    ...unseen,
    ...damaged
      .filter(({ bytes }) => ids.some((id) => bytes.includes(id)))
      .map(({ file }) => ({ path: file, why })),
  ];
}

/** A rule for each place that fails while it cannot be seen, where a search would find nothing. */
export function inSightRules(places: readonly string[]): TraceRule[] {
  return places.map((place) => [place, () => assertVisible(place)]);
}

export function leaveAll(purged: readonly Purged[], remaining: readonly Remaining[]): void {
  for (const session of purged) for (const each of remaining) session.leave(each.path, each.why);
}

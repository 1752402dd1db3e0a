import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { symlink } from './files';

/** Every file, folder and link below a folder, parents first. */
export function pathsBelow(folder: string): string[] {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const place = path.join(folder, entry.name);
    return entry.isDirectory() ? [place, ...pathsBelow(place)] : [place];
  });
}

interface Entry {
  mode: number;
  microseconds: number;
  /** A file's bytes, a link's target, or nothing for a folder. */
  content?: Buffer | string;
  /** An earlier name of the same file. */
  hardLinkTo?: string;
}

/** What a folder holds, by path. */
export type Picture = Map<string, Entry>;
type Filter = (place: string) => boolean;

const microsecondsOf = ({ mtimeNs }: fs.BigIntStats) => Number(mtimeNs / 1000n);

export function pictureOf(root: string, isKept: Filter = () => true): Picture {
  const firstNames = new Map<bigint, string>();
  function entryOf(place: string): Entry {
    const stats = fs.lstatSync(place, { bigint: true });
    const entry = { mode: Number(stats.mode), microseconds: microsecondsOf(stats) };
    if (stats.isSymbolicLink()) return { ...entry, content: fs.readlinkSync(place) };
    if (!stats.isFile()) return entry;
    const hardLinkTo = firstNames.get(stats.ino);
    if (stats.nlink > 1 && !hardLinkTo) firstNames.set(stats.ino, place);
    return { ...entry, content: fs.readFileSync(place), hardLinkTo };
  }
  return new Map(
    pathsBelow(root)
      .filter(isKept)
      .map((place) => [place, entryOf(place)]),
  );
}

/** The half keeps rounding from taking a microsecond off. */
function setTime(place: string, microseconds: number) {
  const seconds = (microseconds + 0.5) / 1e6;
  fs.lutimesSync(place, seconds, seconds);
}

/** No finer time can be put back, and a safety copy tells a changed file by its time. */
export function roundTimes(root: string) {
  for (const [place, { microseconds }] of pictureOf(root)) setTime(place, microseconds);
}

/** A file that is still there is rewritten in place, so that held locks stay held. */
export function putBack(root: string, picture: Picture, isKept?: Filter) {
  const found = pictureOf(root, isKept);
  for (const [place, { mode, content, hardLinkTo }] of found) {
    const wanted = picture.get(place);
    const stays =
      wanted?.mode === mode &&
      !hardLinkTo &&
      !wanted.hardLinkTo &&
      (typeof content !== 'string' || content === wanted.content);
    if (!stays) fs.rmSync(place, { recursive: true, force: true });
  }
  for (const [place, { mode, content, hardLinkTo }] of picture) {
    const isThere = fs.lstatSync(place, { throwIfNoEntry: false }) !== undefined;
    if (isThere && isDeepStrictEqual(found.get(place)?.content, content)) continue;
    if (hardLinkTo) fs.linkSync(hardLinkTo, place);
    else if (content === undefined) fs.mkdirSync(place, { mode });
    else if (typeof content === 'string') symlink(content, place);
    else fs.writeFileSync(place, content, { mode });
  }
  for (const [place, { microseconds }] of picture)
    if (microsecondsOf(fs.lstatSync(place, { bigint: true })) !== microseconds)
      setTime(place, microseconds);
}

/** Remembers a folder. Returns what puts it back. */
export function saveTree(root: string, isKept?: Filter) {
  const picture = pictureOf(root, isKept);
  return () => putBack(root, picture, isKept);
}

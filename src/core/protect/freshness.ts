import { lstatSync, statSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Part } from '../../model/part';
import { sum } from '../../system/collections';
import { sha256 } from '../../system/files';
import { firstNameOf } from '../../system/hosts';
import type { LiveEntry } from '../catalog/entry';
import type { Context } from '../context';
import { copiedAs, recordFilesOf } from '../parts/traits';
import type { CopiedPart, SafetyCopy } from '../trash/safety-copies';
import { isAsPacked } from './file-state';

// Whether a copy is up to date, without reading any file of its session.

/** Changes whenever the listing shows that the session has. */
export function stampOf({ env }: Context, { session, descendants }: LiveEntry): string {
  const { updatedAt, bytes, activity, title, cwd } = session;
  const below = sum(descendants.map((each) => each.bytes + (each.updatedAt % 1e9)));
  return sha256(
    `${updatedAt} ${bytes} ${activity} ${below} ${firstNameOf(env)} ${cwd} ${title}`,
  ).slice(0, 16);
}

/** `undefined` if nothing tells when these records change. */
export function versionOfRecords(part: Part): string | undefined {
  const states = recordFilesOf(part).map((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    // Merely reading a database makes an empty WAL.
    return stats?.size ? `${stats.size}@${stats.mtimeMs}` : '';
  });
  return states.length > 0 ? states.join(' ') : undefined;
}

export function placeOf({ part }: Pick<CopiedPart, 'part'>, name: string): string {
  return name === '' ? part.path : part.path + path.sep + name;
}

/** Every file and folder that it copied is unchanged, and so is what it made of them. */
export function hasSameFiles(copy: SafetyCopy, folder: string): boolean {
  const look = { throwIfNoEntry: false };
  return copy.contents.every((content) =>
    content.entries.every(({ name, mtimeMs, file, isGone }) => {
      const packedBytes = file && lstatSync(folder + path.sep + file.packed, look)?.size;
      if (file && (packedBytes ?? -1) < file.packedBytes) return false;
      if (copiedAs(content.part) !== 'files') return true;
      const stats = lstatSync(placeOf(content, name), look);
      if (isGone) return stats === undefined;
      return file ? isAsPacked(stats, file, mtimeMs) : stats?.mtimeMs === mtimeMs;
    }),
  );
}

/** The session has the same parts, and no file that holds its records has changed. */
export function hasSameParts({ contents }: SafetyCopy, parts: readonly Part[]): boolean {
  return (
    contents.length >= parts.length &&
    contents
      .slice(parts.length)
      .every(({ entries }) => entries[0]?.isGone && entries.every(({ isGone }) => isGone)) &&
    parts.every((part, index) => {
      const content = contents[index] as CopiedPart;
      return copiedAs(part) === 'records'
        ? areRecordsAsCopied(content, part)
        : isSamePart(content.part, part);
    })
  );
}

function areRecordsAsCopied({ part: copied, version }: CopiedPart, part: Part): boolean {
  return version !== undefined && isSamePart(copied, part) && version === versionOfRecords(part);
}

function isSamePart(one: Part, other: Part): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(one)), JSON.parse(JSON.stringify(other)));
}

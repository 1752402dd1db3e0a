import type { MovingParts } from '../../model/moving';
import type { Part, PartOf } from '../../model/part';
import { uniqueBy } from '../../system/collections';
import { kindOf } from './kinds';

// What the verbs may ask about a part. They never look at its kind.

export function isOwnFile(part: Part | undefined): part is PartOf<'owned'> {
  return part?.kind === 'owned';
}

/** Other sessions may use it too, so a purge asks who does. */
export function isSharedFile({ kind }: Part): boolean {
  return kind === 'blob';
}

export function isWorktree(part: Part): part is PartOf<'worktree'> {
  return part.kind === 'worktree';
}

/** The paths of its own and its shared files. */
export function filesAmong(parts: readonly Part[]): string[] {
  return parts.filter((part) => isOwnFile(part) || isSharedFile(part)).map((part) => part.path);
}

export function sharedFilesAmong(parts: readonly Part[]): string[] {
  return parts.filter(isSharedFile).map((part) => part.path);
}

/** Where the own files of a session that is in its store are now. */
export function ownFilesInStore(parts: readonly Part[]): string[] {
  return parts.filter(isOwnFile).map((part) => part.foundAt ?? part.path);
}

/** How a safety copy gets it: as the files at its path, through `copyRecords`, or not at all. */
export function copiedAs(part: Part): 'files' | 'records' | undefined {
  if (isOwnFile(part) || isSharedFile(part)) return 'files';
  return kindOf(part.kind).copy && 'records';
}

/** What is saved for the one can be read as the other's. */
export function areSavedAlike(one: Part, other: Part): boolean {
  return one.kind === other.kind || (copiedAs(one) === 'files' && copiedAs(other) === 'files');
}

/** Another file at its path stays, and does not keep the rest of the session out. */
export function givesWay(part: Part): boolean {
  return isSharedFile(part) || (isOwnFile(part) && part.yielding === true);
}

/** The files that change whenever its records do. None for records on a server. */
export function recordFilesOf({ kind, path }: Part): string[] {
  return kindOf(kind).external ? [] : [path, `${path}-wal`];
}

export function withPaths(part: Part, follow: (path: string) => string): Part {
  const moved = { ...part, path: follow(part.path) };
  if (isOwnFile(moved) && moved.foundAt) moved.foundAt = follow(moved.foundAt);
  if (isWorktree(moved) && moved.gitFolder) moved.gitFolder = follow(moved.gitFolder);
  return moved;
}

export function movingParts(all: readonly Part[]): MovingParts {
  return {
    all,
    owned: all.filter(isOwnFile),
    lines: all.filter((part) => part.kind === 'lines'),
    entries: all.filter((part) => part.kind === 'entries'),
  };
}

/** A part for a purge to remove, with all below it. */
export function purgedTree(path: string): Part {
  return { kind: 'leftover', path, mayBeFolder: true };
}

/** It lies in the file at its path, even if that is a link. Otherwise a link is the part itself. */
export function opensPath({ kind }: Part): boolean {
  return kindOf(kind).opensPath;
}

/** Its removal can take long, and so runs outside the registry's lock. */
export function isSlow({ kind }: Part): boolean {
  return kindOf(kind).slow === true;
}

/** It is slow, and a purge answers without waiting for it unless its caller wants to. */
export function isDeferred({ kind }: Part): boolean {
  return kindOf(kind).deferred === true;
}

/** Taking it rewrites or copies a file that may be large, and so needs free space. */
export function needsRoom({ kind }: Part): boolean {
  return kind === 'lines' || kind === 'blob';
}

/** Taking it replaces a shared file with a new one, which other hard links to it do not follow. */
export function replacesFile(part: Part): boolean {
  return part.kind === 'lines' || part.kind === 'record' || (part.kind === 'entries' && !part.cell);
}

/** It picks what to remove by the session's id, and so would hit another session with that id too. */
export function goesById({ kind }: Part): boolean {
  return kind !== 'compact';
}

/** It removes rows that sessions share, unless a live one uses them. It cannot see into the trash. */
export function sparesUsedRows(part: Part): boolean {
  return part.kind === 'rows' && part.tables.some(({ unlessIn }) => unlessIn);
}

/** Those of the parts that a purge acts on, each with what must follow it, and none twice. */
export function removalsFor(parts: readonly Part[]): Part[] {
  const removals = parts.flatMap((part) => {
    const kind = kindOf(part.kind);
    return kind.scrub ? [part, ...(kind.followUps?.(part) ?? [])] : [];
  });
  return uniqueBy(removals, (part) => JSON.stringify(part));
}

/** Throws if this runtime cannot handle one of them. */
export function assertUsable(parts: readonly Part[]): void {
  for (const part of parts) kindOf(part.kind).assertUsable?.(part);
}

import path from 'node:path';
import type { FolderMove, ProjectStep, Step } from '../../model/moving';
import type { StoredSession } from '../../model/session';
import { fs } from '../../system/fs';
import { parseObject, type JsonObject } from '../../system/json';
import { FileEnds } from '../../system/jsonl-window';
import { NEWLINE, splitLines } from '../../system/lines';
import { isBelow, parentsOf } from '../../system/paths';
import { walk } from '../../system/trees';
import { readUnpacked } from '../../system/zstd';

// For relinking and unpacking. A step names the file that was read; if that moves first, change its `path`.

export type Replacement = Extract<Step, { does: 'replace' }>;

export interface Header {
  /** With its line ending. */
  bytes: Buffer;
  record: JsonObject | undefined;
}

export async function firstLineOf(file: string, packed?: boolean): Promise<Header> {
  for await (const [line] of splitLines(readUnpacked(file, packed)))
    if (line) return { bytes: line.bytes, record: parseObject(line.bytes.toString('utf8')) };
  return { bytes: Buffer.alloc(0), record: undefined };
}

/** Puts a text in place of the first bytes of a file. */
export function replacingStart(file: string, from: Buffer, text: string): Replacement[] {
  const to = Buffer.from(text);
  if (to.equals(from)) return [];
  return [{ does: 'replace', path: file, offset: 0, from, to }];
}

/** Adds records to a JSONL file, after ending a line that a crash has torn. */
export async function appending(file: string, records: readonly object[]): Promise<Replacement[]> {
  if (records.length === 0) return [];
  const { size } = await fs.stat(file);
  using ends = new FileEnds(file, size);
  const start = size === 0 || ends.tail(1).bytes.at(-1) === NEWLINE ? '' : '\n';
  const to = Buffer.from(start + records.map((each) => `${JSON.stringify(each)}\n`).join(''));
  return [{ does: 'replace', path: file, offset: size, from: Buffer.alloc(0), to }];
}

/** One by one, so that those which the destination has too keep no other from moving. */
export async function movingFiles(from: string, to: string): Promise<ProjectStep[]> {
  const steps: ProjectStep[] = [];
  for await (const { path: file, stats } of walk(from))
    if (!stats.isDirectory())
      steps.push({ does: 'move', path: file, to: path.join(to, path.relative(from, file)) });
  return steps;
}

/** A file's place in an archive: the name of the first of these folders that holds it, and its path there. */
export function placeAmong(
  folders: readonly (readonly [name: string, folder: string])[],
  file: string,
): string | undefined {
  const [name, folder] = folders.find(([, each]) => isBelow(each, file)) ?? [];
  return folder && [name, ...path.relative(folder, file).split(path.sep)].join('/');
}

/** The path that a place has, if it is in the folder of this name and its path there passes. */
export function pathAt(
  place: string,
  [name, folder]: readonly [name: string, folder: string],
  passes: (within: string) => boolean,
): string | undefined {
  const within = place.slice(name.length + 1);
  return place.startsWith(`${name}/`) && passes(within) ? path.join(folder, within) : undefined;
}

/**
 * For `<projects>/<a project's name>/memory`. It belongs to the top of a repository, which may lie
 * above every session's folder.
 */
export async function movingMemory(
  move: FolderMove,
  moving: readonly StoredSession[],
  staying: readonly StoredSession[],
  folderNameOf: (project: string) => string,
  projectsOf: (transcript: string) => string,
): Promise<ProjectStep[]> {
  // `/a/b-c` and `/a/b/c` have one name, and so one memory.
  const others = new Set(
    staying.flatMap(({ cwd }) =>
      cwd && !move.follow(cwd) && cwd !== move.to ? folderNameOf(cwd) : [],
    ),
  );
  const targets = new Map<string, string>();
  for (const { cwd, location } of moving) {
    const memoryOf = (project: string): string =>
      path.join(projectsOf(location), folderNameOf(project), 'memory');
    for (const project of [move.from, ...(cwd ? [cwd, ...parentsOf(cwd)] : [])]) {
      const to = move.follow(project);
      if (to && !others.has(folderNameOf(project))) targets.set(memoryOf(project), memoryOf(to));
    }
  }
  return (await Promise.all([...targets].map((each) => movingFiles(...each)))).flat();
}

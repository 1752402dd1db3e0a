import { dirname } from 'node:path';
import type { Part, Renewal } from '../../model/part';
import { unlessMissing } from '../../system/errors';
import { bytesAt, entryAt, exists, syncFolder } from '../../system/files';
import { fs } from '../../system/fs';
import { Occupied } from '../../system/move';
import type { Boundary } from '../../system/paths';
import { touchTree } from '../../system/trees';
import { appendLine } from './edits';
import type { PartScope } from './kind';
import { kindOf } from './kinds';

const STAMP_WINDOW = 64 * 1024;
const DATED_MEMBER = /"(\w+)"\s*:\s*"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{3})?Z)"/g;

/** Keeps an agent's sweep from taking the session with these files. */
export async function renewFiles(
  files: readonly string[],
  { touch, append = [], stamp = [], setAside = [] }: Renewal,
  boundary: Boundary,
  now: Date,
): Promise<void> {
  // A renewal from `trash.json` is not trusted to name any other file.
  const isOwn = ({ path }: { path: string }): boolean => files.includes(path);
  const time = (olderByMs = 0): string => new Date(now.getTime() - olderByMs).toISOString();
  for (const { path, line, olderByMs } of append.filter(isOwn)) {
    await appendLine(path, line.replaceAll('{now}', time(olderByMs)));
  }
  for (const { path, key, olderByMs } of stamp.filter(isOwn)) {
    await overwriteDate(path, key, time(olderByMs));
  }
  if (touch) for (const path of files) await touchTree(path, now);
  for (const { path, suffix } of setAside) await renameWithin(boundary, path, path + suffix);
}

/** Gives the records of a live session the present time. A restore does so as it puts them back. */
export async function renewRecords(scope: PartScope, parts: readonly Part[]): Promise<void> {
  for (const part of parts) await kindOf(part.kind).renew?.(part, scope);
}

async function renameWithin(boundary: Boundary, from: string, to: string): Promise<void> {
  if (!(await boundary.holdsEntry(from)) || !(await boundary.holdsEntry(to))) return;
  if (await exists(to)) throw new Occupied(to);
  await unlessMissing(fs.rename(from, to));
  await syncFolder(dirname(from));
}

/** In place and at the same length, so that no other byte moves and a crash leaves valid JSON. */
async function overwriteDate(file: string, key: string, time: string): Promise<void> {
  if (!(await entryAt(file))?.isFile()) return;
  await using handle = await fs.open(file, 'r+');
  const head = (await bytesAt(handle, 0, STAMP_WINDOW)).toString('latin1');
  for (const { 0: member, 1: name, 2: old = '', index } of head.matchAll(DATED_MEMBER)) {
    if (name !== key) continue;
    await handle.write(`${time.slice(0, old.length - 1)}Z`, index + member.lastIndexOf(old));
    return handle.sync();
  }
}

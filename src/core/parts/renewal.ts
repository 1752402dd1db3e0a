import fs from 'node:fs/promises';
import { dirname } from 'node:path';
import { unlessMissing } from '../../system/errors';
import { entryAt, exists, PRIVATE_FILE, syncFolder } from '../../system/files';
import { NEWLINE } from '../../system/lines';
import { Occupied } from '../../system/move';
import type { Boundary } from '../../system/paths';
import { touchTree } from '../../system/trees';
import type { Agent } from '../agent';
import type { Scope } from './kind';
import { kindOf } from './kinds';
import type { Part, Renewal } from './schema';
import type { Cargo } from './transfer';

const STAMP_WINDOW = 64 * 1024;
const DATED_MEMBER = /"(\w+)"\s*:\s*"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{3})?Z)"/g;

/** Keeps the agent's own clean-up from sweeping a session that has just been restored. */
export async function renew(
  cargo: Cargo,
  { touch, append = [], stamp = [] }: Renewal,
  now: Date,
): Promise<void> {
  const files = filesOf(cargo);
  // `trash.json` is not trusted to name any other file.
  const isOwn = ({ path }: { path: string }): boolean => files.includes(path);
  const time = (olderByMs = 0): string => new Date(now.getTime() - olderByMs).toISOString();
  for (const { path, line, olderByMs } of append.filter(isOwn)) {
    await appendLine(path, line.replaceAll('{now}', time(olderByMs)));
  }
  for (const { path, key, olderByMs } of stamp.filter(isOwn)) {
    await overwriteDate(path, key, time(olderByMs));
  }
  if (touch) for (const path of files) await touchTree(path, now);
}

/** The same for a session that has stayed in its store. */
export async function renewInPlace(
  scope: Scope,
  parts: readonly Part[],
  renewal: Renewal = {},
): Promise<void> {
  for (const part of parts) await kindOf(part.kind).renew?.(part, scope);
  await renew(
    { items: parts.map((part) => ({ part, slot: part.path })) },
    renewal,
    scope.env.now(),
  );
}

/** Renames the files for whose sake the agent would destroy what has just been restored. */
export async function setHazardsAside(
  agent: Agent | undefined,
  restored: readonly Cargo[],
  boundary: Boundary,
): Promise<void> {
  for (const { path, suffix } of (await agent?.hazards?.(restored.flatMap(filesOf))) ?? []) {
    const aside = path + suffix;
    if (!(await boundary.holdsEntry(path)) || !(await boundary.holdsEntry(aside))) continue;
    if (await exists(aside)) throw new Occupied(aside);
    await unlessMissing(fs.rename(path, aside));
    await syncFolder(dirname(path));
  }
}

function filesOf({ items }: Cargo): string[] {
  return items.flatMap(({ part }) =>
    part.kind === 'owned' || part.kind === 'blob' ? part.path : [],
  );
}

export async function appendLine(file: string, line: string, create = false): Promise<void> {
  const stats = await entryAt(file);
  if (create && !stats?.size) return fs.appendFile(file, `${line}\n`, { mode: PRIVATE_FILE });
  if (!stats?.isFile() || stats.size === 0) return;
  await using handle = await fs.open(file, 'a+');
  const { buffer } = await handle.read(Buffer.alloc(1), 0, 1, stats.size - 1);
  await handle.writeFile(`${buffer[0] === NEWLINE ? '' : '\n'}${line}\n`);
  await handle.sync();
}

/** In place and at the same length, so that no other byte moves and a crash leaves valid JSON. */
async function overwriteDate(file: string, key: string, time: string): Promise<void> {
  if (!(await entryAt(file))?.isFile()) return;
  await using handle = await fs.open(file, 'r+');
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(STAMP_WINDOW), 0, STAMP_WINDOW, 0);
  const head = buffer.toString('latin1', 0, bytesRead);
  for (const { 0: member, 1: name, 2: old = '', index } of head.matchAll(DATED_MEMBER)) {
    if (name !== key) continue;
    await handle.write(`${time.slice(0, old.length - 1)}Z`, index + member.lastIndexOf(old));
    return handle.sync();
  }
}

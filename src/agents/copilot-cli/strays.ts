import fs from 'node:fs/promises';
import path from 'node:path';
import type { Stray } from '../../core/agent';
import type { Environment } from '../../system/environment';
import { unlessMissing } from '../../system/errors';
import { namesIn } from '../../system/files';
import { wordsIn } from '../../system/lines';
import { indexedSessions } from '../session-store';
import { strayOf } from '../strays';
import { locksOfStore } from './locks';
import { logFilesOf } from './log-files';
import { databaseOf, stateOf, UUID, type Places } from './places';
import { recordFinder } from './records';

const RECENT_MS = 24 * 60 * 60_000;

/** The rows that the CLI's own delete leaves, with the list entries of the same ids. */
export async function straysOf(env: Environment, { stores }: Places): Promise<Stray[]> {
  // By name and not by the listing, so that a link or a folder that is not understood counts too.
  const names = await Promise.all(stores.map((store) => namesIn(stateOf(store))));
  const taken = new Set(names.flat().map((name) => path.basename(name, '.jsonl')));
  const strays: Stray[] = [];
  for (const store of stores) {
    // It may be a link to a disk that is not here.
    if (!(await unlessMissing(fs.stat(stateOf(store))))) continue;
    // The SDK's callers choose other ids, and may keep those sessions' files elsewhere.
    const absent = [...indexedSessions(databaseOf(store))].filter(
      ([id]) => !taken.has(id) && UUID.exec(id)?.[0] === id,
    );
    if (absent.length === 0) continue;
    const mayBeOpen = await openTest(
      env,
      store,
      absent.map(([id]) => id),
    );
    const recordsOf = await recordFinder(store);
    for (const [sessionId, { title, cwd = null, updatedAt }] of absent) {
      if (mayBeOpen(sessionId, updatedAt)) continue;
      const location = path.join(stateOf(store), sessionId);
      const session = { sessionId, title, cwd, updatedAt: updatedAt ?? 0, bytes: 0, location };
      strays.push(await strayOf('leftover', session, { parts: recordsOf(sessionId) }));
    }
  }
  return strays;
}

/** A session's lock goes with its folder, so only a running CLI's log or a recent turn can tell. */
async function openTest(
  env: Environment,
  store: string,
  ids: readonly string[],
): Promise<(sessionId: string, updatedAt?: number) => boolean> {
  const logs = (await logFilesOf(env, store)).filter(({ writer }) => writer !== undefined);
  if (logs.length === 0 && (await locksOfStore(env, store)).length === 0) return () => false;
  const named = new Set<string>();
  for (const { file } of logs) for (const id of await wordsIn(file, ids)) named.add(id);
  const now = env.now().getTime();
  return (sessionId, updatedAt = now) => named.has(sessionId) || now - updatedAt < RECENT_MS;
}

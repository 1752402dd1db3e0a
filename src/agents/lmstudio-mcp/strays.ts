import fs from 'node:fs';
import path from 'node:path';
import type { StoredSession, Stray } from '../../core/agent';
import { unique } from '../../system/collections';
import type { Environment } from '../../system/environment';
import { namesIn } from '../../system/files';
import { strayOf } from '../strays';
import { footprintsOf } from './footprint';
import { DRAFT, SESSION_ID, sessionsOf, STALE_MS, stemOf } from './places';
import { tasksBySession } from './tasks';
import { usageOf } from './usage';

/** The tasks and drafts of sessions whose file is gone. */
export async function straysIn(env: Environment, store: string): Promise<Stray[]> {
  const absent = await absentSessions(store);
  const inUse = await usageOf(env, absent);
  const closed = absent.filter((session) => !inUse.has(session));
  const footprints = await footprintsOf(closed, []);
  const strays: Stray[] = [];
  for (const [index, session] of closed.entries()) {
    const { parts: [, ...parts] = [], todos } = footprints[index] ?? {};
    const stray = await strayOf('leftover', session, { parts, todos });
    // A new session is a draft until its first rename.
    if (env.now().getTime() - stray.updatedAt >= STALE_MS) strays.push(stray);
  }
  return strays;
}

async function absentSessions(store: string): Promise<StoredSession[]> {
  const folder = sessionsOf(store);
  // The server never removes this folder, so without it the sessions are somewhere else.
  if (!fs.existsSync(folder)) return [];
  const withTasks = [...(await tasksBySession(store)).keys()].flatMap((id) => id ?? []);
  // By name, since the server also opens a link, which is not listed.
  const names = new Set(await namesIn(folder));
  const withDrafts = [...names].filter((name) => DRAFT.test(name)).map(stemOf);
  return unique([...withTasks, ...withDrafts])
    .filter((id) => SESSION_ID.test(id) && !names.has(`${id}.json`))
    .map((sessionId) => ({
      sessionId,
      title: undefined,
      cwd: null,
      updatedAt: 0,
      bytes: 0,
      location: path.join(folder, `${sessionId}.json`),
    }));
}

import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Stray } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import { sum } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { readJson } from '../../system/files';
import { listAt, textAt, timeAt, valueAt } from '../../system/json';
import { namesInProjects } from '../names-in-projects';
import { strayOf } from '../strays';
import { spillFinder } from './blobs';
import { patchedPlugins } from './patches';
import { idOfName, sessionsOf, type Places } from './places';
import {
  ARCHIVED,
  cacheFilesOf,
  entryFinder,
  membersAt,
  PINNED,
  SESSIONS_TABLE,
  unitsOf,
  WORKSPACES,
} from './storages';
import { runningHarnesses } from './usage';

const SESSION_ID = /^(?:session-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** What the units in `storages` say of an id. */
interface Mention {
  title?: string;
  cwd?: string;
  createdAt?: number;
  bytes: number;
}

/** The Harness has no delete, so these are the records of folders that were removed by hand. */
export async function straysOf(machine: Machine, places: Places): Promise<Stray[]> {
  // A process registers a new session before it writes a log, and nothing tells which it holds.
  if ((await runningHarnesses(machine)).length > 0) return [];
  const spilledBy = spillFinder(machine, places.temp);
  const strays: Stray[] = [];
  for (const store of places.stores) {
    const cacheFiles = await cacheFilesOf(store);
    const mentions = await mentionsIn(store);
    const entriesOf = await entryFinder(store);
    // Read last, so that a session that has begun meanwhile is among them.
    const existing = await existingIds(store);
    for (const sessionId of new Set([...mentions.keys(), ...cacheFiles.keys()])) {
      if (!existing || existing.has(sessionId) || !SESSION_ID.test(sessionId)) continue;
      const cacheFile = cacheFiles.get(sessionId);
      const cached = cacheFile ? [mentionIn(valueAt(await readJson(cacheFile), 'record'), 0)] : [];
      const all = [...cached, ...(mentions.get(sessionId) ?? [])];
      const location = path.join(sessionsOf(store), '_no-cwd', sessionId);
      const session = {
        sessionId,
        title: all.find(({ title }) => title)?.title,
        cwd: all.find(({ cwd }) => cwd)?.cwd ?? null,
        updatedAt: all.find(({ createdAt }) => createdAt)?.createdAt ?? 0,
        bytes: sum(all.map(({ bytes }) => bytes)),
        location,
      };
      const parts: Part[] = [
        ...(cacheFile ? [{ kind: 'owned', path: cacheFile } as const] : []),
        ...entriesOf([sessionId]),
        // Shared, since without its log nothing tells which forks point at them.
        ...(await spilledBy(location)).map((file): Part => ({ kind: 'blob', path: file })),
      ];
      strays.push(await strayOf('leftover', session, { parts }));
    }
  }
  return strays;
}

/** `undefined` if logs may stand where they cannot be seen. */
async function existingIds(store: string): Promise<Set<string> | undefined> {
  if ((await patchedPlugins(store, ['session-persistence'])).length > 0) return undefined;
  if (!existsSync(sessionsOf(store))) return undefined;
  const names = await namesInProjects(sessionsOf(store));
  return names && new Set(names.map(idOfName));
}

async function mentionsIn(store: string): Promise<Map<string, Mention[]>> {
  const { registry, cache, feedback } = unitsOf(store);
  const mentions = new Map<string, Mention[]>();
  const add = (id: unknown, mention: Mention): void => {
    if (typeof id === 'string') mentions.set(id, [...(mentions.get(id) ?? []), mention]);
  };
  for (const file of [cache, feedback]) {
    for (const [id, record] of membersAt(await readJson(file), SESSIONS_TABLE))
      add(id, mentionIn(record, JSON.stringify(record).length));
  }
  const document = await readJson(registry);
  for (const [, workspace] of membersAt(document, WORKSPACES)) {
    const cwd = textAt(workspace, 'path');
    for (const id of listAt(workspace, 'sessionIds')) add(id, { cwd, bytes: 0 });
  }
  for (const list of [ARCHIVED, PINNED])
    for (const id of listAt(document, ...list)) add(id, { bytes: 0 });
  return mentions;
}

function mentionIn(record: unknown, bytes: number): Mention {
  return {
    title: textAt(record, 'rows', 'title', 'val'),
    cwd: textAt(record, 'identity', 'cwd'),
    createdAt: timeAt(record, 'identity', 'createdAt'),
    bytes,
  };
}

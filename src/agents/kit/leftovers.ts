import fs from 'node:fs/promises';
import path from 'node:path';
import type { Leftovers } from '../../model/session';
import { uniqueBy } from '../../system/collections';
import { entriesOf } from '../../system/files';
import { known, valueOf, yes, type Look } from '../../system/look';
import { lookAtPath } from '../../system/presence';
import { readActivity } from './activity';
import type { AgentDescription, SessionIn, Store } from './description';
import { findFootprints } from './footprints';
import { lookAtStore } from './stores';

/** The ids that side places hold, less those that any store has and those that may be open. */
export async function findLeftovers<S extends SessionIn>(
  description: AgentDescription<S>,
  stores: readonly S['store'][],
  live: readonly S[],
): Promise<Leftovers[]> {
  const { leftovers } = description;
  if (!leftovers) return [];
  const taken = new Set(live.map(({ sessionId }) => sessionId));
  let candidates: S[] = [];
  for (const store of stores) {
    if ((await lookAtStore(description.store, store)).every(({ is }) => is === 'no')) continue;
    const named = await leftovers.candidates(store, live);
    // Read last, so that a session that has begun meanwhile is among them.
    const existing = (await leftovers.existingIds?.(store)) ?? yes([]);
    if (existing.is === 'no') continue;
    // Stores may share side places, so one whose sessions are not all known leaves no id certain.
    for (const sessionId of valueOf(existing)) taken.add(sessionId);
    candidates = candidates.concat(named);
  }
  const absent = uniqueBy(
    candidates.filter(({ sessionId }) => !taken.has(sessionId)),
    ({ sessionId }) => sessionId,
  );
  // A session that has just begun has no transcript yet.
  const inUse = await readActivity(description, absent);
  const gone = absent.filter((session) => !inUse.has(session));
  const footprints = await findFootprints(description, gone, live, { areGone: true });
  return gone.map((session) => ({
    session,
    isBackup: session.backupAt !== undefined,
    holdsPrompts: session.holdsPrompts === true,
    footprint: valueOf(footprints.get(session)),
  }));
}

/** For `candidates`: the fields of a session of which nothing is known but its id. */
export function blankSession<St extends Store>(
  store: St,
  sessionId: string,
  location: string,
): SessionIn<St> {
  return { sessionId, title: undefined, cwd: null, updatedAt: 0, bytes: 0, location, store };
}

/** For `existingIds`: the id in each name in a folder. Links and files set aside count too. */
export async function idsInFolder(
  folder: string,
  idOf: (name: string) => string,
): Promise<Look<string[]>> {
  const found = await lookAtPath(folder);
  return found.is === 'yes' ? known(async () => (await fs.readdir(folder)).map(idOf)) : found;
}

/** As `idsInFolder`, for every folder in a folder, even hidden ones and those behind links. */
export async function idsInProjects(
  parent: string,
  idOf: (name: string) => string,
): Promise<Look<string[]>> {
  const found = await lookAtPath(parent);
  if (found.is !== 'yes') return found;
  return known(async () => {
    const folders = (await entriesOf(parent)).filter((entry) => !entry.isFile());
    const lists = await Promise.all(folders.map(({ name }) => fs.readdir(path.join(parent, name))));
    return lists.flat().map(idOf);
  });
}

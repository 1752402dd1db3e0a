import path from 'node:path';
import type { Leftovers } from '../../model/session';
import { uniqueBy } from '../../system/collections';
import { entriesOf } from '../../system/files';
import { fs } from '../../system/fs';
import { known, NO, valueOf, yes, type Look } from '../../system/look';
import { lookAtPath } from '../../system/presence';
import { readActivity } from './activity';
import type { AgentDescription, SessionIn, Store } from './description';
import { findFootprints } from './footprints';
import { listStores } from './listing';
import { lookAtStore, type AgentStores } from './stores';

/** The ids that side places hold, less those that any store has and those that may be open. */
export async function findLeftovers<S extends SessionIn>(
  description: AgentDescription<S>,
  stores: AgentStores<S>,
  live: readonly S[],
  seenStores: readonly string[],
): Promise<Leftovers[]> {
  const { leftovers } = description;
  if (!leftovers) return [];
  const taken = new Set(live.map(({ sessionId }) => sessionId));
  let candidates: S[] = [];
  for (const store of stores.all) {
    if ((await lookAtStore(description.store, store)).every(({ is }) => is === 'no')) continue;
    const named = await leftovers.candidates(store, live);
    // Read last, so that a session that has begun meanwhile is among them.
    const existing = (await leftovers.existingIds?.(store)) ?? yes([]);
    if (existing.is === 'no') continue;
    // Stores may share side places, so one whose sessions are not all known leaves no id certain.
    for (const sessionId of valueOf(existing)) taken.add(sessionId);
    candidates = candidates.concat(named);
  }
  let absent = uniqueBy(
    candidates.filter(({ sessionId }) => !taken.has(sessionId)),
    ({ sessionId }) => sessionId,
  );
  for (const store of absent.length > 0 ? await stores.unlisted(seenStores) : [])
    absent = await absentFrom(description, store, absent);
  const gone = await closedAmong(description, absent);
  const footprints = await findFootprints(description, gone, live, { areGone: true });
  return gone.map((session) => ({
    session,
    isBackup: session.backupAt !== undefined,
    holdsPrompts: session.holdsPrompts === true,
    footprint: valueOf(footprints.get(session)),
  }));
}

/** A session that has just begun has no transcript yet. With `store`, its signs are read there. */
async function closedAmong<S extends SessionIn>(
  description: AgentDescription<S>,
  sessions: readonly S[],
  store?: S['store'],
): Promise<S[]> {
  const asked = sessions.map((session) => (store ? { ...session, store } : session));
  const inUse = await readActivity(description, asked);
  return sessions.filter((_, index) => !inUse.has(asked[index] as S));
}

/** Those of the sessions that a store which is not listed lacks too. Throws if that cannot be told. */
async function absentFrom<S extends SessionIn>(
  description: AgentDescription<S>,
  store: S['store'],
  sessions: S[],
): Promise<S[]> {
  const [, ...places] = await lookAtStore(description.store, store);
  if (places.every(({ is }) => is === 'no')) return sessions;
  const { sessions: listed, gaps } = await listStores(description, [store]);
  if (gaps[0]) throw new Error(`${store.folder} may share files, and ${gaps[0].reason}`);
  const existing = (await description.leftovers?.existingIds?.(store)) ?? NO;
  const ids = new Set([
    ...listed.map(({ sessionId }) => sessionId),
    ...(existing.is === 'no' ? [] : valueOf(existing)),
  ]);
  const lacking = sessions.filter(({ sessionId }) => !ids.has(sessionId));
  return closedAmong(description, lacking, store);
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

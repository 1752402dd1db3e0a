import fs from 'node:fs';
import path from 'node:path';
import { once, unique } from '../../system/collections';
import { isBelow, realPathOrSame } from '../../system/paths';
import { wordsIn } from '../../system/words';
import type { Store } from '../kit/description';
import { isThere } from '../kit/side-places';
import { idOfTranscript, type ClaudeSession } from './list';
import { historyOf, PASTE_CACHE, pastesOf, shortIdOf } from './places';
import { indexStore, slugOfPlan, type StoreIndex } from './store-index';
import { isTeamAtWork } from './teams';
import { outputKey, outputsIn, pointersIn } from './tool-output';
import { readTranscript } from './transcript';

/** Whether a file of one store is also in another, because one of their folders is a link. */
export function isAlsoIn(other: Store, store: Store, file: string): boolean {
  if (other === store) return true;
  const folder = path.dirname(file);
  const home = store.twins.find((each) => isBelow(each, file)) ?? store.folder;
  const theirs = other.twins.map((each) => path.join(each, path.relative(home, folder)));
  return theirs.map(realPathOrSame).includes(realPathOrSame(folder));
}

/** The plans of the transcripts that no listing has read. Throws if one of them cannot be read. */
export function unlistedSlugs(index: StoreIndex, sessions: readonly ClaudeSession[]): string[] {
  assertHasEveryTranscript(index);
  const unread = sessions.filter(({ isUnread }) => isUnread).map(({ location }) => location);
  return [...unread, ...index.behindLinks].flatMap((file) => {
    const stats = fs.statSync(file);
    return (stats.isFile() && readTranscript(file, stats.size, '').slug) || [];
  });
}

function assertHasEveryTranscript({ hasEveryTranscript, unseen }: StoreIndex): void {
  if (!hasEveryTranscript)
    throw new Error(`a session in ${unseen[0]?.path}, which cannot be read, may use it too`);
}

/** Those of a purged session's shared files that something else still uses. Throws if that is not known. */
export async function sharedFilesInUse(
  stores: readonly Store[],
  files: readonly string[],
  live: readonly ClaudeSession[],
): Promise<Set<string>> {
  const isPaste = (file: string): boolean => path.basename(path.dirname(file)) === PASTE_CACHE;
  const others = files.filter((file) => !isPaste(file));
  const used = await pastesInUse(stores, files.filter(isPaste));
  for (const store of others.length > 0 ? stores : []) {
    const own = live.filter((session) => session.store === store);
    const uses = await useFinder(store, own);
    for (const file of others) if (await uses(file)) used.add(file);
  }
  return used;
}

/** By the hash alone, so that a damaged line keeps its paste too. */
async function pastesInUse(stores: readonly Store[], pastes: string[]): Promise<Set<string>> {
  const used = new Set<string>();
  for (const folder of stores.flatMap(({ twins }) => twins)) {
    const cache = realPathOrSame(pastesOf(folder));
    const here = pastes.filter((paste) => realPathOrSame(path.dirname(paste)) === cache);
    if (here.length === 0 || !(await isThere(historyOf(folder)))) continue;
    const hashOf = (paste: string): string => path.basename(paste, '.txt');
    const named = await wordsIn(realPathOrSame(historyOf(folder)), unique(here.map(hashOf)));
    for (const paste of here) if (named.has(hashOf(paste))) used.add(paste);
  }
  return used;
}

/** Builds a function that says whether one of a store's sessions uses a file. */
async function useFinder(
  store: Store,
  sessions: readonly ClaudeSession[],
): Promise<(file: string) => Promise<boolean>> {
  const index = await indexStore(store);
  assertHasEveryTranscript(index);
  const transcripts = [...sessions.map(({ location }) => location), ...index.behindLinks];
  const ids = transcripts.flatMap((file) => idOfTranscript(path.basename(file)) ?? []);
  const owners = new Set([...ids, ...ids.map(shortIdOf)]);
  const byOwner = [...owners].flatMap((id) => [
    ...(index.inProjects.get(id) ?? []),
    ...(index.elsewhere.get(id) ?? []),
  ]);
  for (const team of index.teams) {
    if (owners.has(team.lead ?? '') || (await isTeamAtWork(store, team)))
      byOwner.push(...team.folders);
  }
  const owned = new Set(byOwner.map(entryKey));
  const slugs = once(() => [
    ...sessions.map(({ facts }) => facts.slug),
    ...unlistedSlugs(index, sessions),
  ]);
  const pointers = once(async () => {
    const keys = new Set<string | undefined>();
    for (const file of transcripts) for (const key of await pointersIn(file)) keys.add(key);
    return keys;
  });

  return async (file) => {
    if (owned.has(entryKey(file))) return true;
    const slug = slugOfPlan(file);
    if (index.plans.get(slug)?.map(entryKey).includes(entryKey(file)))
      return slugs().includes(slug);
    if (outputKey(file) && owned.has(entryKey(path.join(file, '../..')))) return true;
    const outputs = outputKey(file) ? [file] : await outputsIn(path.basename(file), [file]);
    for (const output of outputs) if ((await pointers()).has(outputKey(output))) return true;
    return false;
  };
}

/** Equal for two paths of one entry, whichever links lead to its folder. */
function entryKey(file: string): string {
  return path.join(realPathOrSame(path.dirname(file)), path.basename(file));
}

import path from 'node:path';
import type { Footprint } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import { memoize, unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { exists } from '../../system/files';
import type { Chat } from './list';
import type { WhyOpen } from './openness';
import { scopeOf } from './places';
import { rowsPart, sessionStoreOf } from './session-store';
import { readSideFiles, scopesWithEdits } from './side-files';
import { backupOf, historiesIn, recordParts, stateOf } from './state';
import { ownFolderTest } from './usage';

export async function footprintsOf(
  env: Machine,
  targets: readonly Pick<Chat, 'sessionId' | 'user' | 'files'>[],
  whyOpen: WhyOpen,
): Promise<Footprint[]> {
  const isOwn = ownFolderTest(env);
  const sideFilesOf = memoize(readSideFiles);
  const isThere = memoize(exists);
  // An open workspace holds its state in memory and writes all of it back.
  const editableStates = memoize(async (scope: string) =>
    (await whyOpen(scope)) ? [] : soundStates(scope),
  );

  const footprints: Footprint[] = [];
  for (const { sessionId, user, files } of targets) {
    const sideFiles = (await sideFilesOf(user)).of(sessionId);
    // The editor hands over the copy that comes first.
    const own = files.filter((file) => isOwn(path.dirname(file)));
    const parts = unique([...own, ...files, ...sideFiles]).map((file): Part => ({
      kind: 'owned',
      path: file,
    }));
    const scopes = files.map((file) => scopeOf(path.dirname(file)));
    for (const scope of unique([...scopes, ...scopesWithEdits(sideFiles)])) {
      for (const file of await editableStates(scope)) parts.push(...recordParts(file, sessionId));
    }
    const store = sessionStoreOf(user);
    if (await isThere(store)) parts.push(rowsPart(store, sessionId));
    footprints.push({ parts });
  }
  return footprints;
}

/** A damaged state file must not make its workspace's chats undeletable. The purge names it. */
async function soundStates(scope: string): Promise<string[]> {
  const sound: string[] = [];
  for (const file of [stateOf(scope), backupOf(scope)]) {
    if ((await exists(file)) && historiesIn(file) !== 'damaged') sound.push(file);
  }
  return sound;
}

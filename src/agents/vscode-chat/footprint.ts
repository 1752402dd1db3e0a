import path from 'node:path';
import type { Part } from '../../model/part';
import { memoize, unique } from '../../system/collections';
import { exists } from '../../system/files';
import type { Batch, FootprintFinder } from '../kit/description';
import { whyOpen } from '../kit/editors/openness';
import { backupOf, stateOf } from '../kit/editors/places';
import { ownFile } from '../kit/footprints';
import { rowsOutOfReach, sessionStoreRows } from '../kit/session-store';
import { ownFolderTest } from './activity';
import type { Chat } from './list';
import { scopeOfFile, sessionStoreOf } from './places';
import { readSideFiles, scopesWithEdits } from './side-files';
import { historiesIn, recordParts, recordsOutOfReach } from './state';
import { unseenFinder } from './unseen';

export async function footprints({ store, areGone }: Batch<Chat>): Promise<FootprintFinder<Chat>> {
  const isOwn = ownFolderTest(store.env);
  const allSideFiles = await readSideFiles(store.folder);
  const database = sessionStoreOf(store.folder);
  const hasDatabase = await exists(database);
  // An open workspace holds its state in memory and writes all of it back.
  const editableStates = memoize(async (scope: string) =>
    (await whyOpen(store, scope)) ? [] : soundStates(scope),
  );
  const [unseenOf, unseenRows] = [await unseenFinder(store.folder), await rowsOutOfReach(database)];
  const unseenRecords = memoize(async (scope: string) =>
    (await whyOpen(store, scope))
      ? []
      : (await Promise.all([stateOf(scope), backupOf(scope)].map(recordsOutOfReach))).flat(),
  );

  return async ({ sessionId, files }) => {
    const sideFiles = allSideFiles.of(sessionId);
    // The copy that the editor would hand over is the main one.
    const copies = unique([...files.filter((file) => isOwn(path.dirname(file))), ...files]);
    const [main, ...others] = areGone ? [] : copies.map(ownFile);
    const parts: Part[] = [...others, ...sideFiles.map(ownFile)];
    const left = [...unseenOf(sessionId), ...unseenRows];
    for (const scope of unique([...files.map(scopeOfFile), ...scopesWithEdits(sideFiles)])) {
      for (const file of await editableStates(scope)) parts.push(...recordParts(file, sessionId));
      left.push(...(await unseenRecords(scope)));
    }
    if (hasDatabase) parts.push(sessionStoreRows(database, sessionId));
    return { main, parts, left };
  };
}

/** A damaged state file must not make its workspace's chats undeletable. It is named instead. */
async function soundStates(scope: string): Promise<string[]> {
  const sound: string[] = [];
  for (const file of [stateOf(scope), backupOf(scope)]) {
    if ((await exists(file)) && historiesIn(file) !== 'damaged') sound.push(file);
  }
  return sound;
}

import path from 'node:path';
import type { Part } from '../../model/part';
import { isObject, valueAt } from '../../system/json';
import { isStateFile } from '../kit/editors/places';
import { recordsWork } from '../kit/session-store';
import { holdsMoreThan, readSoundJson } from '../kit/side-places';
import type { Chat } from './list';
import { isChatFile, sessionStoreOf } from './places';
import { isEdits } from './side-files';

/** The lists of `state.json` that stay empty until a file is edited. */
const EDIT_LISTS = [
  ['initialFileContents'],
  ['recentSnapshot', 'entries'],
  ['timeline', 'fileBaselines'],
  ['timeline', 'operations'],
];

/** Whether it has edits, turns in Copilot's database, or anything in Copilot's files. */
export async function holdsWork(
  { store, sessionId }: Chat,
  parts: readonly Part[],
): Promise<boolean> {
  const database = sessionStoreOf(store.folder);
  for (const { path: file } of parts) {
    if (isChatFile(file) || isStateFile(file) || file === database) continue;
    if (await (isEdits(file) ? holdsEdits(file) : holdsMoreThan(file))) return true;
  }
  return recordsWork(database, sessionId);
}

/** Even an untouched chat has this folder, with a `state.json`. */
async function holdsEdits(folder: string): Promise<boolean> {
  if (await holdsMoreThan(folder, /^state\.json$/)) return true;
  const state = await readSoundJson(path.join(folder, 'state.json'));
  const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;
  return isObject(state) && !EDIT_LISTS.every((keys) => isEmptyList(valueAt(state, ...keys)));
}

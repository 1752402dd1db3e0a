import type { Part } from '../../model/part';
import { valueAt } from '../../system/json';
import { isBelow } from '../../system/paths';
import { holdsMoreThan, readSoundJson } from '../kit/side-places';
import { LOG_NAME } from './log';
import type { DshSession } from './session';
import { firstPromptIn, SESSIONS_TABLE, unitsOf } from './storages';

/** Whether it has a spill, an attachment, a cached prompt, a feedback note or a file beside its log. */
export async function holdsWork(
  { store, sessionId }: DshSession,
  parts: readonly Part[],
): Promise<boolean> {
  const units = unitsOf(store.folder);
  for (const { path: file } of parts) {
    if (Object.values(units).includes(file)) continue;
    const isCached = isBelow(units.cacheFolder, file);
    if (isCached ? firstPromptIn(await readSoundJson(file)) : await holdsMoreThan(file, LOG_NAME))
      return true;
  }
  const feedback = await readSoundJson(units.feedback);
  return valueAt(feedback, ...SESSIONS_TABLE, sessionId) !== undefined;
}

import path from 'node:path';
import type { Machine } from '../../system/environment';
import { readJson } from '../../system/files';
import { textAt } from '../../system/json';
import type { Places } from './places';

/** The variable goes stale after `/clear`, so an ancestor's process record comes first. */
export async function callerSession(
  machine: Machine,
  { stores }: Places,
  ancestors: readonly number[],
): Promise<string | undefined> {
  for (const pid of ancestors) {
    for (const store of stores) {
      const record = await readJson(path.join(store, 'sessions', `${pid}.json`)).catch(
        () => undefined,
      );
      const sessionId = textAt(record, 'sessionId');
      if (sessionId) return sessionId;
    }
  }
  return machine.variables.CLAUDE_CODE_SESSION_ID;
}

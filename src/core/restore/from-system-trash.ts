import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../system/files';
import type { Context } from '../context';
import { returnedFolder } from '../trash/site';
import { restoreSessions } from './restore';

/** Completes the restores that a person began in the system's trash. */
export async function completeReturns(context: Context): Promise<void> {
  const folder = returnedFolder(context);
  if (context.configError || (await namesIn(folder).catch(() => [])).length === 0) return;
  const { tombstones } = await context.tombstones.read();
  const returned = tombstones.filter(
    ({ state, payload, isRemainder }) =>
      state === 'tombstoned' &&
      !isRemainder &&
      path.dirname(payload) === folder &&
      fs.existsSync(payload),
  );
  const impatient = { ...context, limits: { ...context.limits, lockWaitMs: 0 } };
  const { outcomes } = await restoreSessions(
    impatient,
    { select: returned.map(({ deletionId }) => ({ id: deletionId })) },
    {},
  );
  for (const { sessionId, code, reason } of outcomes) {
    if (reason && code !== 'registry/busy')
      context.warnings.add(`${sessionId} came back from the system's trash, but: ${reason}`);
  }
}

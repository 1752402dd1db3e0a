import path from 'node:path';
import { readJson } from '../../system/files';
import { valueAt } from '../../system/json';
import { DAY_MS } from '../../system/time';

const DEFAULT_DAYS = 30;

/** How long after its last change Claude Code removes a file. A project's own setting is not read. */
export async function sweepPeriodOf(store: string): Promise<number> {
  const settings = await readJson(path.join(store, 'settings.json')).catch(() => undefined);
  const days = valueAt(settings, 'cleanupPeriodDays');
  return (typeof days === 'number' && days >= 1 ? days : DEFAULT_DAYS) * DAY_MS;
}

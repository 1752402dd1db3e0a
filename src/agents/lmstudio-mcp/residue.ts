import path from 'node:path';
import type { Residue, TrashedSession } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import { groupBy, unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { exists, namesIn } from '../../system/files';
import { stemOf, storeOf } from './places';
import { tasksBySession } from './tasks';

export async function residueOf(
  { home }: Machine,
  purged: readonly TrashedSession[],
): Promise<Residue[]> {
  const why =
    'LM Studio keeps its own copy of the conversation for 30 days, probably in this folder.';
  const application = [];
  for (const folder of [path.join(home, '.lmstudio'), path.join(home, '.cache', 'lm-studio')]) {
    if (await exists(folder)) application.push({ path: folder, why });
  }

  const found = new Map<TrashedSession, Residue>();
  for (const [store, own] of groupBy(purged, storeOf)) {
    const tasks = await tasksBySession(store);
    const workspaces = new Set(await namesIn(path.join(store, 'work')));
    for (const session of own) {
      // A task that ended while the session moved has written its record again.
      const late = (tasks.get(session.sessionId) ?? []).flatMap(({ files }) => files);
      const parts = late.map((file): Part => ({ kind: 'leftover', path: file }));
      const ids = unique([...session.parts.map((part) => part.path), ...late].map(stemOf));
      const work = ids
        .filter((id) => workspaces.has(id))
        .map((id) => ({
          path: path.join(store, 'work', id),
          why: 'One of its tasks worked in this checkout, which may hold your code.',
        }));
      found.set(session, { parts, remaining: [...application, ...work] });
    }
  }
  return purged.map((session) => found.get(session) as Residue);
}

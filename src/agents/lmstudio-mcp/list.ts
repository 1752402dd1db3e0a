import path from 'node:path';
import { parseObject, textAt, timeAt } from '../../system/json';
import { lookAtPath } from '../../system/presence';
import type { SessionIn, Store } from '../kit/description';
import type { Scan } from '../kit/scan';
import { filesAndLinksIn } from './entries';
import { headOf, salvage } from './head';
import { SESSION_ID, sessionsOf, tasksOf } from './places';
import { tasksBySession, unclearRecords } from './tasks';

interface Facts {
  id?: string;
  title?: string;
  updatedAt?: number;
  empty?: boolean;
}

export async function list(store: Store, scan: Scan): Promise<SessionIn[]> {
  const sessions = await sessionsIn(store, scan);
  if (!sessions.some(({ empty }) => empty)) return sessions;
  // A task that failed has added no turn, and alone holds its prompt.
  const tasks = await scan.attempt(tasksOf(store.folder), () => tasksBySession(store.folder));
  const areAllKnown = tasks !== undefined && unclearRecords(tasks).length === 0;
  for (const session of sessions) session.empty &&= areAllKnown && !tasks.has(session.sessionId);
  return sessions;
}

async function sessionsIn(store: Store, scan: Scan): Promise<SessionIn[]> {
  const sessions: SessionIn[] = [];
  for (const { file: location, isLink } of await filesAndLinksIn(sessionsOf(store.folder))) {
    if (!location.endsWith('.json')) continue;
    const target = isLink ? await lookAtPath(location) : undefined;
    if (target?.is === 'unknown') scan.miss(target.reason);
    const scanned = !isLink && (await scan.file(location, factsOf));
    if (!scanned) continue;
    const { id, title, empty, updatedAt = scanned.modifiedAt } = scanned.facts ?? {};
    // The server goes by the id inside. A damaged file has only its name.
    const ids = [id, path.basename(location, '.json')];
    const sessionId = ids.find((each) => each && SESSION_ID.test(each));
    if (!sessionId) continue;
    const { bytes } = scanned;
    sessions.push({ sessionId, title, cwd: null, updatedAt, bytes, location, empty, store });
  }
  return sessions;
}

function factsOf(file: string): Facts {
  const bytes = headOf(file);
  const whole = parseObject(bytes.toString('utf8'));
  const head = whole ?? salvage(bytes);
  return {
    id: textAt(head, 'id'),
    title: textAt(head, 'title'),
    updatedAt: timeAt(head, 'updated_at'),
    empty:
      Array.isArray(whole?.turns) &&
      whole.turns.length === 0 &&
      !whole.system_prompt &&
      !whole.summary,
  };
}

import fs from 'node:fs';
import path from 'node:path';
import type { Scan, StoredSession } from '../../core/agent';
import { messageOf } from '../../system/errors';
import { filesIn } from '../../system/files';
import { parseObject, textAt, timeAt } from '../../system/json';
import { headOf, salvage } from './head';
import { SESSION_ID, sessionsOf } from './places';
import { tasksBySession } from './tasks';

interface Facts {
  id?: string;
  title?: string;
  updatedAt?: number;
  empty?: boolean;
}

export async function listStore(store: string, scan: Scan): Promise<StoredSession[]> {
  const sessions = await sessionsIn(store, scan);
  if (!sessions.some(({ empty }) => empty)) return sessions;
  // A task that failed has added no turn, and alone holds its prompt.
  const tasks = await tasksBySession(store).catch(() => undefined);
  for (const session of sessions) session.empty &&= tasks?.has(session.sessionId) === false;
  return sessions;
}

async function sessionsIn(store: string, scan: Scan): Promise<StoredSession[]> {
  const files = (await filesIn(sessionsOf(store))).filter((file) => file.endsWith('.json'));
  return files.flatMap((file) => {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return [];
    let facts: Facts = {};
    try {
      facts = scan.remember(file, stats, () => factsOf(file));
    } catch (error) {
      scan.warn(`${file} cannot be read: ${messageOf(error)}`);
    }
    // The server goes by the id inside. A damaged file has only its name.
    const sessionId = [facts.id, path.basename(file, '.json')].find(
      (id) => id && SESSION_ID.test(id),
    );
    if (!sessionId) return [];
    const { title, empty, updatedAt = stats.mtimeMs } = facts;
    return { sessionId, title, cwd: null, updatedAt, bytes: stats.size, location: file, empty };
  });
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

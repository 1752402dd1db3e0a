import fs from 'node:fs';
import path from 'node:path';
import type { Scan, StoredSession } from '../../core/agent';
import { messageOf } from '../../system/errors';
import { filesIn } from '../../system/files';
import { textAt, timeAt } from '../../system/json';
import { readHead } from './head';
import { SESSION_ID, sessionsOf } from './places';

interface Facts {
  id?: string;
  title?: string;
  updatedAt?: number;
}

export async function listStore(store: string, scan: Scan): Promise<StoredSession[]> {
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
    const { title, updatedAt = stats.mtimeMs } = facts;
    return { sessionId, title, cwd: null, updatedAt, bytes: stats.size, location: file };
  });
}

function factsOf(file: string): Facts {
  const head = readHead(file);
  return {
    id: textAt(head, 'id'),
    title: textAt(head, 'title'),
    updatedAt: timeAt(head, 'updated_at'),
  };
}

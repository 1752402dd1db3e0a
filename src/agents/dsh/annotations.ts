import { readJson } from '../../system/files';
import { listAt, textAt, timeAt, valueAt } from '../../system/json';
import type { Scan } from '../kit/scan';
import type { DshSession } from './session';
import type { Title } from './log';
import { ARCHIVED, cacheFilesOf, membersAt, PINNED, SESSIONS_TABLE, unitsOf } from './storages';

interface CachedTitle extends Title {
  createdAt?: number;
}

type Recall = <T>(file: string, pick: (document: unknown) => T) => Promise<T | undefined>;

/** Adds to a store's sessions what only a host records: labels, and titles from mid-log. */
export async function annotate(store: string, sessions: DshSession[], scan: Scan): Promise<void> {
  const recall: Recall = async (file, pick) => {
    const scanned = await scan.file(file, async () => {
      const document = await readJson(file);
      if (document === undefined) throw new Error('it is not a JSON file');
      return pick(document);
    });
    if (scanned?.isFile === false) scan.miss(`${file} cannot be read: it is not a JSON file`);
    return scanned?.facts;
  };
  if (sessions.length > 0) await addLabels(store, sessions, recall);
  const partlyRead = sessions.filter(({ facts }) => facts.partial);
  if (partlyRead.length > 0) await addCachedTitles(store, partlyRead, recall);
}

async function addLabels(store: string, sessions: DshSession[], recall: Recall): Promise<void> {
  const lists = await recall(unitsOf(store).registry, (document) => ({
    archived: listAt(document, ...ARCHIVED),
    pinned: listAt(document, ...PINNED),
  }));
  for (const [label, list] of Object.entries(lists ?? {})) {
    const ids = new Set(list);
    for (const session of sessions) {
      if (ids.has(session.sessionId)) (session.labels ??= []).push(label);
    }
  }
}

async function addCachedTitles(
  store: string,
  sessions: DshSession[],
  recall: Recall,
): Promise<void> {
  const files = await cacheFilesOf(store).catch(() => undefined);
  const older = new Map(
    await recall(unitsOf(store).cache, (document) =>
      membersAt(document, SESSIONS_TABLE).map(([id, record]) => [id, titleIn(record)] as const),
    ),
  );
  for (const session of sessions) {
    const { createdAt, title } = session.facts;
    const file = files?.get(session.sessionId);
    const cached = file
      ? await recall(file, (document) => titleIn(valueAt(document, 'record')))
      : older.get(session.sessionId);
    // The record may be of an earlier session with this id, or lag behind the log.
    if (cached && cached.createdAt === createdAt && cached.seq > (title?.seq ?? -1)) {
      session.title = cached.text;
    }
  }
}

function titleIn(record: unknown): CachedTitle | null {
  const text = textAt(record, 'rows', 'title', 'val');
  const seq = Number(valueAt(record, 'rows', 'title', 'seq')) || 0;
  return text ? { text, seq, createdAt: timeAt(record, 'identity', 'createdAt') } : null;
}

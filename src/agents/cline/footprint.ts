import path from 'node:path';
import type { Part } from '../../model/part';
import { memoize, once, unique } from '../../system/collections';
import { exists, namesIn } from '../../system/files';
import type { Batch, FootprintFinder } from '../kit/description';
import { ownFile } from '../kit/footprints';
import { holdsMoreThan, unseenAmong } from '../kit/side-places';
import { taskEntries, taskFootprints } from '../kit/tasks/footprint';
import { taskHoldsWork } from '../kit/tasks/list';
import { tasksOf } from '../kit/tasks/places';
import {
  databasesOf,
  hasEvent,
  idsBySession,
  rowParts,
  select,
  sessionsDatabaseOf,
} from './databases';
import {
  hookLogOf,
  isTask,
  scratchOf,
  usualStores,
  type ClineSession,
  type ClineStore,
} from './places';

type Finder = FootprintFinder<ClineSession>;

export function footprints(batch: Batch<ClineSession>): Finder {
  const [ofTask, ofSession] = [
    once(() => taskFootprints(batch)),
    once(() => sessionFootprints(batch)),
  ];
  return async (session) => (await (isTask(session) ? ofTask() : ofSession()))(session);
}

async function sessionFootprints({ store, live, targets }: Batch<ClineSession>): Promise<Finder> {
  const databases = await databasesOf(store);
  const idsOf = idsBySession(
    databases,
    new Set([...live, ...targets].map((each) => each.sessionId)),
  );
  const rows = select(sessionsDatabaseOf(store), 'sessions', 'session_id, cwd');
  const folders = new Map(rows.map((row) => [row.session_id, String(row.cwd)]));
  const unseen = await unseenAmong([hookLogOf(store)]);
  const [taskIdsIn, entriesIn] = [memoize(taskIds), memoize(taskEntries)];
  const taskStores = store.origin === 'main' ? usualStores(store) : [store];
  return async ({ sessionId, location, cwd }) => {
    const ids = unique([sessionId, ...(idsOf.get(sessionId) ?? [])]);
    const scratch = ids.flatMap((id) =>
      unique([cwd ?? [], folders.get(id) ?? []].flat()).map((each) => scratchOf(store, each, id)),
    );
    const parts: Part[] = [];
    for (const each of scratch) if (await exists(each)) parts.push(ownFile(each));
    parts.push(...rowParts(databases, ids), ...hookLines(store, ids));
    const left = [...unseen];
    // The task that it was resumed from would be listed in its place.
    for (const each of taskStores) {
      if (!(await taskIdsIn(each)).has(sessionId)) continue;
      const entries = (await entriesIn(each))([sessionId]);
      parts.push(ownFile(path.join(tasksOf(each), sessionId)), ...entries.parts);
      left.push(...entries.left);
    }
    return { main: ownFile(location), parts, left, subagents: ids.slice(1) };
  };
}

async function taskIds(store: ClineStore): Promise<Set<string>> {
  return new Set(await namesIn(tasksOf(store)));
}

function hookLines(store: ClineStore, ids: string[]): Part[] {
  return ['sessionContext.rootSessionId', 'sessionId'].map((field) => ({
    kind: 'lines',
    path: hookLogOf(store),
    where: { [field]: ids },
    orderBy: 'ts',
  }));
}

export async function holdsWork(session: ClineSession, parts: readonly Part[]): Promise<boolean> {
  if (isTask(session)) return taskHoldsWork(session);
  const { store, sessionId, location } = session;
  const usual = new RegExp(`^${sessionId.replace(/\W/g, '\\$&')}(?:\\.messages)?\\.json$`);
  if (await holdsMoreThan(location, usual)) return true;
  if (parts.some((part) => part.path.endsWith(path.join('tasks', sessionId)))) return true;
  // A turn that was cut short may be in the hub's events alone.
  return hasEvent(store, sessionId, 'run.started');
}

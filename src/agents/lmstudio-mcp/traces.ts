import path from 'node:path';
import { unique } from '../../system/collections';
import { exists, namesIn } from '../../system/files';
import type { Purge, Purged, SessionIn, TraceRule } from '../kit/description';
import { purgedFile } from '../kit/footprints';
import { stemOf, tasksOf } from './places';
import { tasksBySession, unclearRecords } from './tasks';

export function traces({ store: { folder, env }, purged }: Purge<SessionIn>): TraceRule[] {
  const application = async (place: string): Promise<void> => {
    const why =
      'LM Studio keeps its own copy of the conversation for 30 days, probably in this folder.';
    if (await exists(place)) for (const session of purged) session.leave(place, why);
  };
  return [
    [path.join(env.home, '.lmstudio'), application],
    [path.join(env.home, '.cache', 'lm-studio'), application],
    [tasksOf(folder), () => tasksAndCheckouts(folder, purged)],
  ];
}

async function tasksAndCheckouts(store: string, purged: readonly Purged[]): Promise<TraceRule[]> {
  const tasks = await tasksBySession(store);
  // A task that ended while the session moved has written its record again.
  const lateOf = ({ sessionId }: Purged): string[] =>
    (tasks.get(sessionId) ?? []).flatMap(({ files }) => files);
  for (const session of purged) session.remove(...lateOf(session).map((file) => purgedFile(file)));
  for (const file of unclearRecords(tasks))
    for (const session of purged) session.leave(file, 'It cannot be told whose task this is.');

  const checkouts = async (work: string): Promise<void> => {
    const names = new Set(await namesIn(work));
    const why = 'One of its tasks worked in this checkout, which may hold your code.';
    for (const session of purged) {
      const ids = unique([...session.ownFiles, ...lateOf(session)].map(stemOf));
      for (const id of ids) if (names.has(id)) session.leave(path.join(work, id), why);
    }
  };
  return [[path.join(store, 'work'), checkouts]];
}

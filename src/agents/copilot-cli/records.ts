import path from 'node:path';
import type { Part } from '../../model/part';
import type { Remaining } from '../../model/result';
import { groupBy, unique } from '../../system/collections';
import { exists, namesIn } from '../../system/files';
import { listAt, objectAt } from '../../system/json';
import type { Store } from '../kit/description';
import { rowsOutOfReach, sessionStoreRows } from '../kit/session-store';
import { leftFinder, readLinkedJson } from '../kit/side-places';
import { databaseOf, inEachTwin, openSessionsOf, sidebarsOf } from './places';

export interface Records {
  parts: Part[];
  left: Remaining[];
}

/** Reads a store once, and builds a function that gives a session's rows and list entries. */
export async function recordFinder(store: Store): Promise<(sessionId: string) => Records> {
  const [databases, outOfReach]: [string[], Remaining[]] = [[], []];
  for (const file of inEachTwin(store, databaseOf)) {
    if (await exists(file)) databases.push(file);
    outOfReach.push(...(await rowsOutOfReach(file)));
  }
  const places = [...inEachTwin(store, openSessionsOf), ...inEachTwin(store, sidebarsOf)];
  const listed: { id: unknown; part: Part }[] = [];
  for (const file of inEachTwin(store, openSessionsOf)) {
    const open = await readLinkedJson(file);
    for (const id of Object.keys(objectAt(open)))
      listed.push({ id, part: { kind: 'entries', path: file, at: [], where: { $key: [id] } } });
  }
  for (const folder of inEachTwin(store, sidebarsOf)) {
    for (const name of (await namesIn(folder)).filter((each) => each.endsWith('.json'))) {
      const file = path.join(folder, name);
      places.push(file);
      for (const id of unique(listAt(await readLinkedJson(file), 'sessionIds'))) {
        const where = { $value: [String(id)] };
        listed.push({ id, part: { kind: 'entries', path: file, at: ['sessionIds'], where } });
      }
    }
  }
  const [entries, leftOf] = [groupBy(listed, ({ id }) => id), await leftFinder(places)];
  return (id) => ({
    parts: [
      ...databases.map((file) => sessionStoreRows(file, id)),
      ...(entries.get(id) ?? []).map(({ part }) => part),
    ],
    left: [...outOfReach, ...leftOf([id])],
  });
}

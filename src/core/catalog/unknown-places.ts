import path from 'node:path';
import type { Agent } from '../../model/agent';
import type { StoreReport } from '../../model/result';
import { groupBy } from '../../system/collections';
import { isBelow } from '../../system/paths';
import { countOf } from '../../system/text';
import type { Context } from '../context';
import type { Catalog } from './catalog';
import { footprintsOf } from './footprints';
import { findIdNames, holdsMore } from './id-names';

/** Adds a note for each folder that holds something named after a session, which no delete would take. */
export async function withUnknownPlaces(
  context: Context,
  catalog: Catalog,
  agent: Agent,
  reports: readonly StoreReport[],
): Promise<StoreReport[]> {
  // A session in use has locks and sockets that go when it closes.
  const closed = catalog.live.filter(
    (entry) => entry.agent === agent && !entry.inUse && !entry.isSubagent,
  );
  const { byId } = await findIdNames(
    context,
    agent,
    closed.map(({ session }) => session.sessionId),
  );
  const described = [...(await footprintsOf(catalog, closed))].flatMap(
    ([{ session }, footprint]) =>
      footprint.is === 'yes' ? { sessionId: session.sessionId, ...footprint.value } : [],
  );
  const unknown: { sessionId: string; folder: string }[] = [];
  for (const [sessionId, copies] of groupBy(described, (each) => each.sessionId)) {
    const covered = copies
      .flatMap(({ parts, left = [] }) => [...parts, ...left])
      .map((each) => each.path);
    for (const place of byId.get(sessionId) ?? [])
      if (
        !covered.some((each) => isBelow(each, place)) &&
        (await holdsMore(place, covered, { withContent: true }))
      )
        unknown.push({ sessionId, folder: path.dirname(place) });
  }
  const holderOf = (folder: string): StoreReport | undefined =>
    reports.find((report) => report.path === folder || isBelow(report.path, folder)) ?? reports[0];
  const notes = [...groupBy(unknown, ({ folder }) => folder)].map(([folder, own]) => ({
    report: holderOf(folder),
    text: `${folder} has files named after ${countOf(new Set(own.map((each) => each.sessionId)).size, 'session')} that a delete does not take.`,
  }));
  return reports.map((report) => ({
    ...report,
    notes: [
      ...report.notes,
      ...notes.filter((note) => note.report === report).map(({ text }) => text),
    ],
  }));
}

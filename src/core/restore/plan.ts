import { readCatalog, type Catalog } from '../catalog/catalog';
import type { TrashedEntry } from '../catalog/entry';
import { Plan } from '../catalog/plan';
import { selectAmong } from '../catalog/projects';
import {
  ambiguity,
  finder,
  newestFirst,
  notFound,
  type Filter,
  type SessionRef,
} from '../catalog/select';
import type { Context } from '../context';
import { outcomeOf, RegistryError } from '../outcomes';

/** Newest first, so that of two deletions of one session the later returns. */
export async function deletionsMeant(
  context: Context,
  select: Filter | 'last-delete',
): Promise<SessionRef[]> {
  const catalog = await readCatalog(context, []);
  if (select !== 'last-delete')
    return newestFirst(await selectAmong(context, catalog, catalog.trashed, select)).map(refTo);
  const last = lastDelete(catalog);
  // A delete that still waits may be the latest. To restore its session cancels it.
  const [waiting] = (await context.schedule.read()).scheduled
    .filter(({ scheduledAt }) => scheduledAt > (last[0]?.tombstone.deletedAt ?? ''))
    .sort((one, other) => other.scheduledAt.localeCompare(one.scheduledAt));
  if (!waiting) return last.map(refTo);
  const { sessionId: id, agent, location, hadTwin } = waiting;
  return [{ id, agent, ...(hadTwin && { location }) }];
}

function refTo({ tombstone }: TrashedEntry): SessionRef {
  return { id: tombstone.deletionId };
}

/** The sessions of one delete share its time. */
function lastDelete({ trashed, trashGap }: Catalog): TrashedEntry[] {
  if (trashGap)
    throw new RegistryError('session/restore-failed', `The last delete is not known: ${trashGap}`);
  const whole = newestFirst(
    trashed.filter(
      ({ tombstone }) =>
        !tombstone.isRemainder && !tombstone.trashedBecause && tombstone.state !== 'purging',
    ),
  );
  return whole.filter(({ tombstone }) => tombstone.deletedAt === whole[0]?.tombstone.deletedAt);
}

/** The deletions that a restore means. */
export function planRestore(catalog: Catalog, refs: readonly SessionRef[]): Plan<TrashedEntry> {
  const planned = new Plan<TrashedEntry>();
  const find = finder(catalog);
  for (const ref of refs) {
    const matches = find(ref);
    const [live] = matches.live;
    const wanted = matches.trashed.length > 0 || live ? matches.trashed : matches.trashedParents;
    planned.add(
      ambiguity(ref, matches, wanted) ??
        wanted[0] ??
        (live
          ? outcomeOf(live.session, 'already_active')
          : { ...notFound(ref), code: 'session/restore-missing' }),
    );
  }
  // A fork cannot resume without its source, so that comes back too.
  const returning = new Set(planned.targets);
  for (const { tombstone } of returning) {
    for (const id of tombstone.dependsOn ?? []) {
      const { live, trashed, trashedParents } = find({ id, agent: tombstone.agent });
      const sources = newestFirst([...trashed, ...trashedParents]);
      if (!sources[0] || live.length > 0 || sources.some((source) => returning.has(source)))
        continue;
      returning.add(sources[0]);
      planned.add(sources[0]);
    }
  }
  return planned;
}

import type { Catalog } from '../catalog/catalog';
import type { TrashedEntry } from '../catalog/entry';
import { Plan } from '../catalog/plan';
import { ambiguity, finder, newestFirst, notFound, type SessionRef } from '../catalog/select';
import { outcomeOf } from '../outcomes';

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

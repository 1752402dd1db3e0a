import path from 'node:path';
import { notSearched } from '../../model/remaining';
import type { Remaining } from '../../model/result';
import type { Survivors, Traces, TrashedSession } from '../../model/session';
import { groupBy, uniqueBy } from '../../system/collections';
import { filesIn } from '../../system/files';
import { known } from '../../system/look';
import type { AgentDescription, Purge, Purged, SessionIn, TraceRule } from './description';
import { listStores } from './listing';
import { lookAtStore, type AgentStores } from './stores';

const STORE_GONE =
  'The store that it was deleted from is not there. If that was moved, it may still hold some of its text.';

/** Runs an agent's rules, store by store. One that fails does not stop the others. */
export async function findTraces<S extends SessionIn>(
  description: AgentDescription<S>,
  stores: AgentStores<S>,
  sessions: readonly TrashedSession[],
  survivors: Survivors<S>,
): Promise<Map<TrashedSession, Traces>> {
  const found = new Map<TrashedSession, Traces>();
  for (const [store, own] of groupBy(sessions, ({ location }) => stores.holding(location))) {
    const purged = own.map((session): Purged => {
      const { parts, remaining, unsearched }: Traces = { parts: [], remaining: [], unsearched: [] };
      found.set(session, { parts, remaining, unsearched });
      return {
        ...session,
        ids: [session.sessionId, ...session.subagents],
        remove: (...more) => void parts.push(...more),
        leave: (place, why) => void remaining.push({ path: place, why }),
      };
    });
    const purge = { store, stores: stores.all, purged, ...survivors };
    const rules = async (): Promise<TraceRule[]> => {
      const looks = await lookAtStore(description.store, store);
      for (const look of looks) if (look.is === 'unknown') throw new Error(look.reason);
      if (looks.every(({ is }) => is === 'no'))
        for (const session of purged) session.leave(store.folder, STORE_GONE);
      return description.traces(
        stores.all.includes(store) ? purge : await withStore(description, purge),
      );
    };
    const failures = await runRule([store.folder, rules]);
    for (const session of own)
      found.get(session)?.unsearched.push(...uniqueBy(failures, ({ path }) => path));
  }
  return found;
}

/** No listing has covered a store that is not configured now, so all in it would look unshared. */
async function withStore<S extends SessionIn>(
  description: AgentDescription<S>,
  purge: Purge<S>,
): Promise<Purge<S>> {
  const { sessions, gaps } = await listStores(description, [purge.store]);
  const unread = gaps.find(({ extent }) => extent !== 'place');
  if (unread) throw new Error(unread.reason);
  return { ...purge, stores: [...purge.stores, purge.store], live: [...purge.live, ...sessions] };
}

/** Returns the places whose search failed. */
async function runRule([place, search]: TraceRule): Promise<Remaining[]> {
  const further = await known(() => search(place));
  if (further.is === 'unknown') return [notSearched(place, further.reason)];
  const failures: Remaining[] = [];
  for (const rule of further.value ?? []) failures.push(...(await runRule(rule)));
  return failures;
}

/** Runs a rule for each file in a folder whose name fits. */
export function eachFileIn(folder: string, name: RegExp, search: TraceRule[1]): TraceRule {
  const rules = async (): Promise<TraceRule[]> =>
    (await filesIn(folder))
      .filter((file) => name.test(path.basename(file)))
      .map((file) => [file, search]);
  return [folder, rules];
}

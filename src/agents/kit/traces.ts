import path from 'node:path';
import type { Survivors, Traces, TrashedSession } from '../../model/session';
import { groupBy, once } from '../../system/collections';
import { filesIn } from '../../system/files';
import { known } from '../../system/look';
import type { AgentDescription, Purge, Purged, SessionIn, TraceRule } from './description';
import { listStores } from './listing';
import type { AgentStores } from './stores';

/** Runs an agent's rules, store by store. A place that cannot be searched is named. */
export async function findTraces<S extends SessionIn>(
  description: AgentDescription<S>,
  stores: AgentStores<S>,
  sessions: readonly TrashedSession[],
  survivors: Survivors<S>,
): Promise<Map<TrashedSession, Traces>> {
  const found = new Map<TrashedSession, Traces>();
  const trashed = once(() => survivors.trashed());
  for (const [store, own] of groupBy(sessions, ({ location }) => stores.holding(location))) {
    const purged = own.map((session): Purged => {
      const { parts, remaining }: Traces = { parts: [], remaining: [] };
      found.set(session, { parts, remaining });
      return {
        ...session,
        ids: [session.sessionId, ...session.subagents],
        remove: (...more) => void parts.push(...more),
        leave: (place, why) => void remaining.push({ path: place, why }),
      };
    });
    const purge = { store, stores: stores.all, purged, live: survivors.live, trashed };
    const rules = async (): Promise<TraceRule[]> =>
      description.traces(stores.all.includes(store) ? purge : await withStore(description, purge));
    await runRule([store.folder, rules], purged);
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

async function runRule([place, search]: TraceRule, purged: readonly Purged[]): Promise<void> {
  const further = await known(() => search(place));
  if (further.is === 'yes') {
    for (const rule of further.value ?? []) await runRule(rule, purged);
    return;
  }
  const why = `It could not be searched for what the session left there: ${further.reason}`;
  for (const session of purged) session.leave(place, why);
}

/** Runs a rule for each file in a folder whose name fits. */
export function eachFileIn(folder: string, name: RegExp, search: TraceRule[1]): TraceRule {
  const rules = async (): Promise<TraceRule[]> =>
    (await filesIn(folder))
      .filter((file) => name.test(path.basename(file)))
      .map((file) => [file, search]);
  return [folder, rules];
}

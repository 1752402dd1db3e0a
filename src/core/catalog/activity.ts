import { combineUse, type Holder, type InUse } from '../../model/activity';
import type { StoredSession } from '../../model/session';
import { groupBy } from '../../system/collections';
import type { Context } from '../context';
import type { LiveEntry } from './entry';

export function holdersOf(entry: LiveEntry): Holder[] {
  return entry.inUse?.holders ?? [];
}

/** What to ask the editor for, if only the window that we run in holds this session. */
export function resourceOf(entry: LiveEntry): string | undefined {
  const holders = holdersOf(entry);
  return holders.every(({ handOver }) => handOver) ? holders[0]?.handOver?.resource : undefined;
}

/** A session is in use while any of its subagents is. */
export function withActivity(entry: LiveEntry, uses: ReadonlyMap<StoredSession, InUse>): LiveEntry {
  if (!entry.inUse && entry.descendants.length === 0 && !uses.has(entry.stored)) return entry;
  // The parent comes first and decides: a process may be ended for it, yet not for its subagent alone.
  const inUse = combineUse([entry.stored, ...entry.descendants].map((each) => uses.get(each)));
  return { ...entry, inUse, session: { ...entry.session, activity: inUse?.activity ?? 'closed' } };
}

/** Looks again. Builds a function that gives each of these entries with its present activity. */
export async function refreshActivity(
  { processes }: Context,
  entries: readonly LiveEntry[],
): Promise<(entry: LiveEntry) => LiveEntry> {
  processes.forget();
  const uses = new Map<StoredSession, InUse>();
  const sessions = entries.filter(({ leftovers }) => !leftovers);
  for (const [agent, own] of groupBy(sessions, (entry) => entry.agent)) {
    const families = own.flatMap((entry) => [entry.stored, ...entry.descendants]);
    for (const [stored, use] of await agent.activity(families)) uses.set(stored, use);
  }
  return (entry) => withActivity(entry, uses);
}

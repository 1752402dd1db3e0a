import type { Caller } from '../../model/agent';
import { unique } from '../../system/collections';
import { ancestorPids } from '../../system/processes';
import type { Context } from '../context';
import { holdersOf } from './activity';
import { familyIds } from './dependents';
import { idKey, type Entry, type LiveEntry } from './entry';

/** Builds a function that says whether a request comes from inside one of these sessions. */
export async function callerTest(
  context: Context,
  entries: readonly LiveEntry[],
  caller: Caller | undefined,
): Promise<(entry: LiveEntry) => boolean> {
  const anyProcess = entries.some((entry) => holdersOf(entry).some(({ process }) => process));
  const ancestors: number[] =
    caller || anyProcess ? await ancestorPids(context.processes).catch(() => []) : [];
  const own = new Set<string>();
  for (const agent of unique(entries.map((entry) => entry.agent))) {
    const sessionId = caller && (await agent.can.identifyCaller?.(caller, ancestors));
    if (sessionId) own.add(idKey({ agent: agent.id, sessionId }));
  }
  const isNamed = (entry: LiveEntry): boolean =>
    own.size > 0 &&
    familyIds(entry).some((sessionId) => own.has(idKey({ agent: entry.agent.id, sessionId })));
  return (entry) =>
    isNamed(entry) ||
    holdersOf(entry).some(
      ({ process, stop }) => stop && process && ancestors.includes(process.pid),
    );
}

/** Sets `current` on the session that a request comes from. */
export async function markCurrent(
  context: Context,
  entries: readonly Entry[],
  caller: Caller | undefined,
): Promise<void> {
  const live = entries.filter((entry) => entry.stored !== undefined);
  if (!caller || live.length === 0) return;
  for (const { session } of live.filter(await callerTest(context, live, caller)))
    session.current = true;
}

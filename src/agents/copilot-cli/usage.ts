import type { Holder, Usage } from '../../core/agent';
import { groupBy } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { readJson } from '../../system/files';
import { valueAt } from '../../system/json';
import { processTable } from '../../system/processes';
import { countOf } from '../../system/text';
import type { CopilotSession } from './list';
import { locksIn, locksOfStore, type Lock } from './locks';
import { AGENT_NAME, openSessionsOf } from './places';
import { commandLines, isStandalone, runsOnePrompt } from './processes';

export async function usageOf(
  machine: Machine,
  sessions: readonly CopilotSession[],
): Promise<Map<CopilotSession, Usage>> {
  const usage = new Map<CopilotSession, Usage>();
  for (const [store, own] of groupBy(sessions, (session) => session.store)) {
    const locations = own.map(({ location }) => location);
    const locks = groupBy(await locksIn(machine, locations), ({ folder }) => folder);
    if (locks.size === 0) continue;
    // A holder may also have sessions open that we were not asked about.
    const everyLock = await locksOfStore(machine, store);
    const commands = await commandLines(processTable(machine)).catch(
      () => new Map<number, string>(),
    );
    const commandOf = ({ holder }: Lock): string =>
      (typeof holder === 'object' && commands.get(holder.pid)) || '';
    const open = await readJson(openSessionsOf(store));
    for (const session of own) {
      const held = locks.get(session.location);
      if (!held) continue;
      const working =
        valueAt(open, session.sessionId, 'working') === true ||
        held.map(commandOf).some(runsOnePrompt);
      const certain = held.some(({ holder }) => holder !== 'unchecked');
      usage.set(session, {
        activity: !certain ? 'unknown' : working ? 'busy' : 'open',
        holders: held.map((lock) => holderOf(lock, commandOf(lock), everyLock)),
      });
    }
  }
  return usage;
}

function holderOf(lock: Lock, commandLine: string, everyLock: readonly Lock[]): Holder {
  const { pid, folder, holder: process } = lock;
  if (process === 'unchecked')
    return { description: `a ${AGENT_NAME} that cannot be checked from here` };
  if (process === 'elsewhere') {
    const description = `${AGENT_NAME} (pid ${pid} in a container)`;
    return { description, closeInstead: 'Close it there first.' };
  }
  if (!isStandalone(commandLine)) {
    return {
      description: `a program that runs ${AGENT_NAME} sessions (pid ${pid})`,
      process,
      closeInstead: 'That program is never ended. Close the session there first.',
    };
  }
  const description = `${AGENT_NAME} (pid ${pid})`;
  const others = everyLock.filter((other) => other.pid === pid && other.folder !== folder).length;
  if (others === 0) return { description, process, stop: { by: 'signal' } };
  const closeInstead = `That process has ${countOf(others, 'other session')} open too, so it is never ended. Quit it first.`;
  return { description, process, closeInstead };
}

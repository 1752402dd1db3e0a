import type { Machine } from '../../system/environment';
import { processTable } from '../../system/processes';
import { locksOfStore } from './locks';
import { logFilesOf } from './log-files';
import { commandLines, mayBeInteractive } from './processes';

/** A batch asks once for each of its sessions. */
const FRESH_MS = 500;

/** Builds a function that says whether an interactive CLI may be running on a store. */
export function interactiveCheck(machine: Machine): (store: string) => Promise<boolean> {
  const known = new Map<string, { answer: boolean; at: number }>();
  return async (store) => {
    const last = known.get(store);
    if (last && performance.now() - last.at < FRESH_MS) return last.answer;
    const answer = await runsInteractively(machine, store).catch(() => true);
    known.set(store, { answer, at: performance.now() });
    return answer;
  };
}

async function runsInteractively(machine: Machine, store: string): Promise<boolean> {
  const locks = await locksOfStore(machine, store);
  if (locks.some(({ holder }) => typeof holder === 'string')) return true;
  // A CLI that has no session open still has its log.
  const writers = (await logFilesOf(machine, store)).flatMap(({ writer }) => writer ?? []);
  const pids = [...locks.flatMap(({ pid }) => pid ?? []), ...writers];
  if (pids.length === 0) return false;
  const commands = await commandLines(processTable(machine));
  return pids.flatMap((pid) => commands.get(pid) ?? []).some(mayBeInteractive);
}

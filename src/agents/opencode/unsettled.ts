import fs from 'node:fs/promises';
import type { Agent } from '../../core/agent';
import type { Machine } from '../../system/environment';
import { unlessMissing } from '../../system/errors';
import { findOpenCode, type OpenCodeProcess } from './processes';

/** Clearing a larger database would lock a running OpenCode out for longer than it waits. */
const LARGEST_CLEARED_IN_USE = 256 * 1024 * 1024;
/** A batch asks once for each session. */
const PROCESSES_KEPT_MS = 500;

export function unsettledCheck(machine: Machine): NonNullable<Agent['unsettled']> {
  let last: { at: number; running: OpenCodeProcess[] } | undefined;
  const running = async (): Promise<OpenCodeProcess[]> => {
    if (!last || performance.now() - last.at > PROCESSES_KEPT_MS)
      last = { running: await findOpenCode(machine), at: performance.now() };
    return last.running;
  };
  return async ({ kind, path }) => {
    if (kind === 'lines' && (await running()).some(({ role }) => role === 'terminal'))
      return { reason: 'a running OpenCode may write its prompt history back from memory' };
    if (kind !== 'compact') return undefined;
    const size = (await unlessMissing(fs.stat(path)))?.size ?? 0;
    if (size <= LARGEST_CLEARED_IN_USE || (await running()).length === 0) return undefined;
    return {
      reason: 'a database this large is cleared once OpenCode has quit',
      leaveUntouched: true,
    };
  };
}

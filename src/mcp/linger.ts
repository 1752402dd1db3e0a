import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { BY_SCHEDULE } from '../core/delete/follow-schedule';
import type { Registry } from '../core/registry';
import { tellWindow } from '../ipc/socket/caller';
import type { Result } from '../model/result';
import type { Environment } from '../system/environment';
import { pidExists } from '../system/processes/proof';

// An agent ends its servers before it has closed its session. With no window open, nothing of ours
// would be left to see that. So a server that has scheduled a delete leaves a process behind.

const LOOKS = 30;
const PAUSE_MS = 2000;

/** Copilot CLI ends a server's children with it. One that is started by a go-between is no child. */
const GO_BETWEEN = `require('node:child_process')
  .spawn(process.execPath, process.argv.slice(1), { detached: true, windowsHide: true, stdio: 'ignore' })
  .unref()`;

export function startLingering({ home, variables }: Environment, script: string): void {
  const args = ['-e', GO_BETWEEN, script, 'linger', `${process.pid}`];
  // Windows ends a child with its parent, unless it is detached.
  spawn(process.execPath, args, {
    cwd: home,
    env: variables,
    detached: true,
    windowsHide: true,
    stdio: 'ignore',
  })
    // Without it, the next of our processes moves the session.
    .on('error', () => undefined)
    .unref();
}

/** Ends when nothing is scheduled, or a minute after the server has. */
export async function linger(
  registry: Registry,
  env: Environment,
  serverPid: number,
): Promise<void> {
  for (let looks = 0; looks < LOOKS && (await registry.hasScheduled());) {
    await sleep(PAUSE_MS);
    if (pidExists(serverPid)) continue;
    looks++;
    await tellOfDeletes(env, BY_SCHEDULE, await registry.deleteScheduled());
  }
}

/** Has a window offer Undo. */
export async function tellOfDeletes(
  env: Environment,
  client: string,
  { outcomes }: Result,
): Promise<void> {
  const sessions = outcomes.filter(({ outcome }) => outcome === 'deleted');
  if (sessions.length > 0) await tellWindow(env, { client, sessions });
}

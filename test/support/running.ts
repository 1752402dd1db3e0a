import { once } from 'node:events';
import fs from 'node:fs';
import type { ClaudeStore } from '../fixtures/claude-code';
import { write } from './files';
import { tableOf, type TestHome } from './home';
import { needs } from './needs';

/** A real process that does nothing until it is ended. */
export async function idleProcess(
  home: TestHome,
  { ignoresSignals = false, cwd = home.root, args = [] as string[], argv0 = process.execPath } = {},
) {
  if (ignoresSignals) needs('signals that a process can catch');
  const script = `${ignoresSignals ? "process.on('SIGTERM', () => {});" : ''} setInterval(() => {}, 1000); console.log();`;
  const child = home.spawn(process.execPath, ['-e', script, '--', ...args], { cwd, argv0 });
  await once(child.stdout!, 'data');
  const pid = child.pid!;
  const { start } = (await tableOf(home.env).find(pid))!;
  return {
    child,
    pid,
    start,
    isRunning: () => child.exitCode === null && child.signalCode === null,
  };
}

/** Announces a process as Claude Code does. */
export function claudeRecord(
  store: ClaudeStore,
  { pid, start }: { pid: number; start: string },
  fields: object,
) {
  const machine = fs.existsSync('/etc/machine-id')
    ? fs.readFileSync('/etc/machine-id', 'utf8').trim()
    : '';
  const pidDomain =
    process.platform === 'linux'
      ? `linux:${machine}:${fs.readlinkSync('/proc/self/ns/pid')}`
      : undefined;
  const record = {
    pid,
    procStart: start,
    pidDomain,
    startedAt: Date.now(),
    kind: 'interactive',
    status: 'idle',
    ...fields,
  };
  return write(store.path('sessions', `${pid}.json`), record);
}

export async function runningClaude(
  home: TestHome,
  store: ClaudeStore,
  fields: object,
  options = {},
) {
  const running = await idleProcess(home, options);
  return { ...running, record: claudeRecord(store, running, fields) };
}

/** The titles of the sessions whose activity is `unknown`, sorted. */
export async function unknownTitles(home: TestHome) {
  const { sessions } = await home.registry().list();
  return sessions.flatMap(({ activity, title }) => (activity === 'unknown' ? title : [])).sort();
}

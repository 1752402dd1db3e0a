import fs from 'node:fs';
import { codeOf, unlessMissingSync } from '../errors';
import { readFileSync } from '../fs';
import { confirmAbsent, garbled, ownerOf, withOwnProcess } from './proof';
import type { ProcessInfo, ProcessTable, RunningProgram } from './table';

// The kernel reports times in hundredths of a second, whatever its own clock rate.
const MILLISECONDS_PER_TICK = 10;
/** Name, state, parent and start. The name may hold anything, so it runs to the last bracket. */
const STAT = /^\d+ \((.*)\) (\w) (\d+) (?:-?\d+ ){17}(\d+) [^)]*$/s;

function readProc(file: string): string | undefined {
  try {
    return readFileSync(`/proc/${file}`, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ESRCH') return undefined;
    throw error;
  }
}

function readLink(file: string): string | undefined {
  try {
    return fs.readlinkSync(`/proc/${file}`);
  } catch {
    return undefined;
  }
}

function bootTime(): number {
  const seconds = /^(\d+(?:\.\d+)?) /.exec(readProc('uptime') ?? '')?.[1];
  if (seconds === undefined) throw garbled('/proc/uptime');
  return Date.now() - Number(seconds) * 1000;
}

/** A sandbox may have pids of its own, and yet the host's `/proc`. */
function assertOwnProc(): void {
  if (fs.readlinkSync('/proc/self') !== String(process.pid))
    throw new Error('/proc shows the processes of another pid namespace');
}

function find(pid: number, booted: number): ProcessInfo | undefined {
  const stat = readProc(`${pid}/stat`);
  if (stat === undefined) return confirmAbsent(pid, '/proc');
  const [, name = '', state, parentPid, start] = STAT.exec(stat) ?? [];
  if (start === undefined) throw garbled(`/proc/${pid}/stat`);
  if (state === 'Z' || state === 'X') return undefined;
  const startedAt = booted + Number(start) * MILLISECONDS_PER_TICK;
  return { pid, parentPid: Number(parentPid), start, startedAt, name };
}

function all(): RunningProgram[] {
  const booted = bootTime();
  const pids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.map(Number).flatMap((pid) => {
    try {
      const info = find(pid, booted);
      const commandLine = readProc(`${pid}/cmdline`)?.replaceAll('\0', ' ').trim();
      return info && commandLine ? [{ ...info, commandLine }] : [];
    } catch (error) {
      // `hidepid` answers EPERM for some process at all times, which would leave no session closed.
      if (codeOf(error) === 'EPERM' || ownerOf(pid) !== 'us') return [];
      throw error;
    }
  });
}

export const linuxProcesses: ProcessTable = {
  namespace: async () => unlessMissingSync(() => fs.readlinkSync('/proc/self/ns/pid')) ?? '',
  async find(pid) {
    assertOwnProc();
    return find(pid, bootTime());
  },
  async all() {
    assertOwnProc();
    return withOwnProcess(all());
  },
  // A process goes on with its session when its folder is removed, or replaced by a new checkout.
  cwdOf: async (pid) => readLink(`${pid}/cwd`)?.replace(/ \(deleted\)$/, ''),
  executableOf: async (pid) => readLink(`${pid}/exe`),
};

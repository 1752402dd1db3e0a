import fs from 'node:fs';
import { codeOf } from '../errors';
import type { ProcessInfo, ProcessTable, RunningProgram } from './table';

// The kernel reports times in hundredths of a second, whatever its own clock rate.
const MILLISECONDS_PER_TICK = 10;

function readProc(file: string): string | undefined {
  try {
    return fs.readFileSync(`/proc/${file}`, 'utf8');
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
  return Date.now() - Number.parseFloat(readProc('uptime') ?? '0') * 1000;
}

function find(pid: number, booted: number): ProcessInfo | undefined {
  const stat = readProc(`${pid}/stat`);
  if (!stat) return undefined;
  // The name may hold spaces and brackets, so count fields from its last bracket.
  const nameEnd = stat.lastIndexOf(')');
  const [state, parentPid, ...rest] = stat.slice(nameEnd + 2).split(' ');
  if (state === 'Z' || state === 'X') return undefined;
  const start = rest[17] ?? '';
  return {
    pid,
    parentPid: Number(parentPid),
    start,
    startedAt: booted + Number(start) * MILLISECONDS_PER_TICK,
    name: stat.slice(stat.indexOf('(') + 1, nameEnd),
  };
}

function all(): RunningProgram[] {
  const booted = bootTime();
  const pids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    try {
      const info = find(Number(pid), booted);
      const commandLine = readProc(`${pid}/cmdline`)?.replaceAll('\0', ' ').trim();
      return info && commandLine ? [{ ...info, commandLine }] : [];
    } catch {
      return []; // Another user's, hidden from us.
    }
  });
}

export const linuxProcesses: ProcessTable = {
  namespace: async () => readLink('self/ns/pid') ?? '',
  find: async (pid) => find(pid, bootTime()),
  all: async () => all(),
  cwdOf: async (pid) => readLink(`${pid}/cwd`),
  executableOf: async (pid) => readLink(`${pid}/exe`),
};

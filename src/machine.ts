import os from 'node:os';
import { once } from './system/collections';
import type { Environment, Machine, Variables } from './system/environment';
import { machineId } from './system/machine-id';
import { processTable } from './system/processes';

/** Windows takes `Path` for `PATH`, but a copy of its variables would not. */
function variablesOfProcess(): Variables {
  if (process.platform !== 'win32') return { ...process.env };
  return Object.fromEntries(
    Object.entries(process.env).map(([name, value]) => [name.toUpperCase(), value]),
  );
}

/** The only place that looks at the real machine. Only the entry points call it. */
export function thisMachine(): Machine {
  return {
    home: os.homedir(),
    tmpdir: os.tmpdir(),
    variables: variablesOfProcess(),
    platform: process.platform,
    hostname: os.hostname(),
    bootedAt: Date.now() - os.uptime() * 1000,
    uid: process.getuid?.(),
  };
}

/** The machine with its own clock and processes. */
export function environmentOf(machine: Machine): Environment {
  return {
    ...machine,
    now: () => new Date(),
    processes: processTable(machine),
    identify: once(() => machineId(machine)),
  };
}

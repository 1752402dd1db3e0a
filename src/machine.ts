import os from 'node:os';
import type { Environment, Machine } from './system/environment';
import { processTable } from './system/processes';

/** The only place that looks at the real machine. Only the entry points call it. */
export function thisMachine(): Machine {
  return {
    home: os.homedir(),
    tmpdir: os.tmpdir(),
    variables: { ...process.env },
    platform: process.platform,
    hostname: os.hostname(),
    bootedAt: Date.now() - os.uptime() * 1000,
    uid: process.getuid?.(),
  };
}

/** The machine with its own clock and processes. */
export function environmentOf(machine: Machine): Environment {
  return { ...machine, now: () => new Date(), processes: processTable(machine) };
}

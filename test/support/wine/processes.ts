// Wine has no PowerShell, and its own list of processes has neither command lines nor start times.
// So the tests note both for each process that they start, and the notes fill in for the system.
import type { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pidExists } from '../../../src/system/processes/proof';
import type { ProcessTable, RunningProgram } from '../../../src/system/processes/table';

const NOTES = 'C:\\processes';
const LONG_AGO = Date.parse('2020-01-01');

const noteOf = (pid: number) => path.join(NOTES, String(pid));

export function noteProcess(child: ChildProcess, home: string) {
  const words = child.spawnargs.map((word) => (/\s/.test(word) ? `"${word}"` : word));
  const commandLine = words.join(' ');
  const note = { parentPid: process.pid, startedAt: Date.now(), commandLine, home };
  fs.mkdirSync(NOTES, { recursive: true });
  fs.writeFileSync(noteOf(child.pid!), JSON.stringify(note));
  child.once('exit', () => fs.rmSync(noteOf(child.pid!), { force: true }));
}

export function describeProcess(
  pid: number,
  parentPid = pid === process.pid ? process.ppid : 0,
  name = 'node.exe',
): RunningProgram & { home?: string } {
  const unnoted = { pid, parentPid, name, startedAt: LONG_AGO, commandLine: name };
  let program = unnoted;
  try {
    program = { ...unnoted, ...JSON.parse(fs.readFileSync(noteOf(pid), 'utf8')) };
  } catch {
    // No test has started it, or it has just ended.
  }
  return { ...program, start: String(program.startedAt) };
}

/** For a registry inside a test's own process, which then need not start a program to ask. */
export const notedProcesses: ProcessTable = {
  namespace: async () => '',
  find: async (pid) => (pidExists(pid) ? describeProcess(pid) : undefined),
  all: async () =>
    [
      ...new Set([
        process.pid,
        process.ppid,
        ...(fs.existsSync(NOTES) ? fs.readdirSync(NOTES).map(Number) : []),
      ]),
    ]
      .filter(pidExists)
      .map((pid) => describeProcess(pid)),
  cwdOf: async () => undefined,
  executableOf: async (pid) => (pidExists(pid) ? process.execPath : undefined),
};

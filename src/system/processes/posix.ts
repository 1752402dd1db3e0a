import path from 'node:path';
import type { Variables } from '../environment';
import { run } from '../run';
import type { ProcessTable, RunningProgram } from './table';

const COLUMNS = [
  '-ww',
  '-o',
  'pid=',
  '-o',
  'ppid=',
  '-o',
  'state=',
  '-o',
  'lstart=',
  '-o',
  'args=',
];
const ROW = /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(\w+\s+\w+\s+\d+\s+[\d:]+\s+\d+)\s+(.*)$/;

function parseRow(row: string): RunningProgram[] {
  const [, pid, parentPid, state, start, commandLine = ''] = ROW.exec(row) ?? [];
  if (!start || state?.startsWith('Z')) return [];
  const startedAt = Date.parse(`${start} UTC`);
  const name = path.basename(commandLine.split(' ')[0] ?? '');
  const ids = { pid: Number(pid), parentPid: Number(parentPid) };
  return [{ ...ids, start: String(startedAt), startedAt, name, commandLine }];
}

/** For macOS and the BSDs, through `ps` and `lsof`. */
export function posixProcesses(inherited: Variables): ProcessTable {
  const PATH = `/bin:/usr/bin:/usr/sbin:${inherited.PATH ?? ''}`;
  const options = { variables: { PATH, LC_ALL: 'C', TZ: 'UTC' } };
  const all = async (): Promise<RunningProgram[]> =>
    (await run('ps', ['-A', ...COLUMNS], options)).split('\n').flatMap(parseRow);
  const openFile = async (pid: number, role: string): Promise<string | undefined> => {
    const args = ['-a', '-p', String(pid), '-d', role, '-Fn'];
    return /^n(\/.*)$/m.exec(await run('lsof', args, options).catch(() => ''))?.[1];
  };
  return {
    namespace: async () => '',
    // `ps -p` fails alike for a missing process and for its own troubles, so list them all.
    find: async (pid) => (await all()).find((program) => program.pid === pid),
    all,
    cwdOf: (pid) => openFile(pid, 'cwd'),
    executableOf: (pid) => openFile(pid, 'txt'),
  };
}

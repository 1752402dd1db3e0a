import path from 'node:path';
import type { Variables } from '../environment';
import { run } from '../run';
import { confirmAbsent, garbled, wholeLines, withOwnProcess } from './proof';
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
const ROW = /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(\w+\s+\w+\s+\d+\s+[\d:]+\s+\d{4})(?:\s+(.*))?$/s;
/** A zombie may have no start time. */
const ZOMBIE = /^\s*(\d+)\s+\d+\s+Z/;
/** They go before the person's PATH, where a program of the same name may take other options. */
const SYSTEM_FOLDERS = ['/bin', '/usr/bin', '/usr/sbin'];

/** A row's process, if it has not ended. */
function parseRow(row: string): { pid: number; running?: RunningProgram } {
  const ended = ZOMBIE.exec(row);
  if (ended) return { pid: Number(ended[1]) };
  const [, pid, parentPid, , start, commandLine = ''] = ROW.exec(row) ?? [];
  const startedAt = Date.parse(`${start} UTC`);
  if (!start || Number.isNaN(startedAt)) throw garbled('ps');
  const name = path.basename(commandLine.split(' ')[0] ?? '');
  const ids = { pid: Number(pid), parentPid: Number(parentPid) };
  return { ...ids, running: { ...ids, start: String(startedAt), startedAt, name, commandLine } };
}

/** `lsof` spells bytes beyond ASCII as `\xNN`. Its other escapes and its remarks name no path. */
function pathIn(name: string): string | undefined {
  const bytes = name.replace(/\\x([0-9a-f]{2})/g, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  if (/\\|\^[@-_?]| \(\w+: .*\)$/.test(bytes)) return undefined;
  return bytes === name ? name : Buffer.from(bytes, 'latin1').toString('utf8');
}

/** The variables with which `ps` and `lsof` answer in one known way. */
export function toolVariables(inherited: Variables, folders = SYSTEM_FOLDERS): Variables {
  return { PATH: [...folders, inherited.PATH ?? []].flat().join(':'), LC_ALL: 'C', TZ: 'UTC' };
}

/** For macOS and the BSDs, through `ps` and `lsof`. */
export function posixProcesses(variables: Variables): ProcessTable {
  const rows = async (): Promise<ReturnType<typeof parseRow>[]> => {
    const answer = await run('ps', ['-A', ...COLUMNS], { variables, keepsOutputPrivate: true });
    return withOwnProcess(wholeLines(answer, 'ps').map(parseRow));
  };
  const openFile = async (pid: number, role: string): Promise<string | undefined> => {
    const args = ['-a', '-p', String(pid), '-d', role, '-Fn'];
    const name = /^n(\/.*)\n/m.exec(await run('lsof', args, { variables }).catch(() => ''))?.[1];
    return name && pathIn(name);
  };
  return {
    namespace: async () => '',
    // `ps -p` fails alike for a missing process and for its own troubles, so list them all.
    async find(pid) {
      const row = (await rows()).find((each) => each.pid === pid);
      return row ? row.running : confirmAbsent(pid, 'ps');
    },
    all: async () => (await rows()).flatMap(({ running }) => running ?? []),
    cwdOf: (pid) => openFile(pid, 'cwd'),
    executableOf: (pid) => openFile(pid, 'txt'),
  };
}

import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import type { Variables } from '../environment';
import { run } from '../run';
import { fromList, type Row } from './listed';
import { garbled, wholeLines } from './proof';
import { RecentAnswers, recently } from './recent-answers';
import type { ProcessTable } from './table';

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

function parseRow(row: string): Row {
  const ended = ZOMBIE.exec(row);
  if (ended) return { pid: Number(ended[1]) };
  const [, pid, parentPid, , start, printed = ''] = ROW.exec(row) ?? [];
  // Only the name is shown, in brackets, when the arguments cannot be read.
  const commandLine = unescaped(printed.trim().replace(/^\((.*)\)$/, '$1'));
  const startedAt = Date.parse(`${start} UTC`);
  if (!start || Number.isNaN(startedAt)) throw garbled('ps');
  const name = path.basename(commandLine.split(' ')[0] ?? '');
  const ids = { pid: Number(pid), parentPid: Number(parentPid) };
  return { ...ids, running: { ...ids, start: String(startedAt), startedAt, name, commandLine } };
}

/** macOS's `ps` spells a byte beyond ASCII as `M-x` or `M^x`. Only a run that is UTF-8 can be one. */
function unescaped(commandLine: string): string {
  return commandLine.replace(/(?:M[-^][!-~]|\\240){2,}/g, (run) => {
    const bytes = (run.match(/M..|\\240/g) ?? []).map((each) =>
      each === '\\240' ? 0xa0 : 0x80 | (each.charCodeAt(2) ^ (each[1] === '^' ? 0x40 : 0)),
    );
    return isUtf8(Buffer.from(bytes)) ? Buffer.from(bytes).toString() : run;
  });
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
  const listed = fromList(async () => {
    const answer = await run('ps', ['-A', ...COLUMNS], { variables, keepsOutputPrivate: true });
    return wholeLines(answer, 'ps').map(parseRow);
  });
  const answers = new RecentAnswers();
  const openFile = async (
    role: string,
    pid: number,
    since = recently(),
  ): Promise<string | undefined> => {
    const args = ['-a', '-p', String(pid), '-d', role, '-Fn'];
    const answer = answers.get(`${pid} ${role}`, since, () => run('lsof', args, { variables }));
    const name = /^n(\/.*)\n/m.exec(await answer.catch(() => ''))?.[1];
    return name && pathIn(name);
  };
  return {
    ...listed,
    namespace: async () => '',
    cwdOf: (pid, since) => openFile('cwd', pid, since),
    executableOf: (pid, since) => openFile('txt', pid, since),
  };
}

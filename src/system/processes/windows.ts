import type { Variables } from '../environment';
import { parseObject, textAt, timeAt } from '../json';
import { run } from '../run';
import { confirmAbsent, garbled, wholeLines, withOwnProcess } from './proof';
import type { ProcessTable, RunningProgram } from './table';

const DESCRIBE = [
  'ForEach-Object { @{ pid = $_.ProcessId; parent = $_.ParentProcessId; name = $_.Name;',
  'command = $_.CommandLine; executable = $_.ExecutablePath;',
  "started = $(if ($_.CreationDate) { $_.CreationDate.ToUniversalTime().ToString('o') }) }",
  '| ConvertTo-Json -Compress }',
].join(' ');

type WindowsProgram = RunningProgram & { executable?: string };

function parseRow(row: string): WindowsProgram {
  const fields = parseObject(row);
  if (typeof fields?.pid !== 'number') throw garbled('PowerShell');
  const startedAt = timeAt(fields, 'started');
  const [name = '', executable] = [textAt(fields, 'name'), textAt(fields, 'executable')];
  return {
    pid: fields.pid,
    parentPid: Number(fields.parent),
    start: String(startedAt ?? ''),
    // With no start time, it is old enough to have written any record.
    startedAt: startedAt ?? 0,
    name,
    // An elevated process, or another user's, shows only its name.
    commandLine: textAt(fields, 'command') ?? executable ?? name,
    executable,
  };
}

/** Through PowerShell. Windows does not tell another process's working directory. */
export function windowsProcesses(variables: Variables): ProcessTable {
  const query = async (filter: string): Promise<WindowsProgram[]> => {
    const script = `Get-CimInstance Win32_Process ${filter} -ErrorAction Stop | ${DESCRIBE}`;
    const args = ['-NoProfile', '-NonInteractive', '-Command', script];
    const answer = await run('powershell.exe', args, { variables, keepsOutputPrivate: true });
    return wholeLines(answer, 'PowerShell').map(parseRow);
  };
  const find = async (pid: number): Promise<WindowsProgram | undefined> =>
    (await query(`-Filter 'ProcessId = ${pid}'`)).find((program) => program.pid === pid) ??
    confirmAbsent(pid, 'PowerShell');
  return {
    namespace: async () => '',
    find,
    all: async () => withOwnProcess(await query('')),
    cwdOf: async () => undefined,
    executableOf: async (pid) => (await find(pid).catch(() => undefined))?.executable,
  };
}

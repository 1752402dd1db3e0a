import type { Variables } from '../environment';
import { parseObject, textAt, timeAt } from '../json';
import { run } from '../run';
import type { ProcessTable, RunningProgram } from './table';

const DESCRIBE = [
  'ForEach-Object { @{ pid = $_.ProcessId; parent = $_.ParentProcessId; name = $_.Name;',
  'command = $_.CommandLine; executable = $_.ExecutablePath;',
  "started = $(if ($_.CreationDate) { $_.CreationDate.ToUniversalTime().ToString('o') }) }",
  '| ConvertTo-Json -Compress }',
].join(' ');

type WindowsProgram = RunningProgram & { executable?: string };

function parseRow(row: string): WindowsProgram[] {
  const fields = parseObject(row);
  const startedAt = timeAt(fields, 'started');
  if (!fields || startedAt === undefined) return [];
  return [
    {
      pid: Number(fields.pid),
      parentPid: Number(fields.parent),
      start: String(startedAt),
      startedAt,
      name: textAt(fields, 'name') ?? '',
      commandLine: textAt(fields, 'command') ?? '',
      executable: textAt(fields, 'executable'),
    },
  ];
}

/** Through PowerShell. Windows does not tell another process's working directory. */
export function windowsProcesses(variables: Variables): ProcessTable {
  const query = async (filter: string): Promise<WindowsProgram[]> => {
    const script = `Get-CimInstance Win32_Process ${filter} -ErrorAction Stop | ${DESCRIBE}`;
    const args = ['-NoProfile', '-NonInteractive', '-Command', script];
    return (await run('powershell.exe', args, { variables })).split('\n').flatMap(parseRow);
  };
  const find = async (pid: number): Promise<WindowsProgram | undefined> =>
    (await query(`-Filter 'ProcessId = ${pid}'`)).find((program) => program.pid === pid);
  return {
    namespace: async () => '',
    find,
    all: () => query(''),
    cwdOf: async () => undefined,
    executableOf: async (pid) => (await find(pid).catch(() => undefined))?.executable,
  };
}

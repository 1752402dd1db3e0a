import type { Machine } from '../environment';
import { parseObject, textAt, timeAt } from '../json';
import { runPowerShell } from '../powershell';
import { fromList, type Row } from './listed';
import { garbled } from './proof';
import type { ProcessTable, RunningProgram } from './table';

// PowerShell writes to a pipe in the console's code page, which lacks most characters. So each row
// is JSON spelled as numbers, which are the same in every code page. Casts are all that it takes,
// and they are allowed even where a policy constrains the language.
const LIST = [
  'Get-CimInstance Win32_Process -ErrorAction Stop | ForEach-Object {',
  '$row = @{ pid = $_.ProcessId; parent = $_.ParentProcessId; name = $_.Name;',
  'command = $_.CommandLine; executable = $_.ExecutablePath;',
  "started = $(if ($_.CreationDate) { $_.CreationDate.ToUniversalTime().ToString('o') }) }",
  '| ConvertTo-Json -Compress;',
  "([int[]][char[]]$row -join ',') + ';' }",
].join(' ');

function parseRow(row: string): RunningProgram {
  const units = Uint16Array.from(row.split(','), Number);
  const fields = parseObject(Buffer.from(units.buffer).toString('utf16le'));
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

async function list(machine: Machine): Promise<Row[]> {
  const answer = await runPowerShell(machine, LIST, { keepsOutputPrivate: true });
  // A line may have been wrapped, or begin with a byte order mark.
  const rows = answer.replace(/\s/g, '').split(';');
  if (rows.pop() !== '') throw new Error('the answer of PowerShell is cut off');
  return rows.map(parseRow).map((running) => ({ pid: running.pid, running }));
}

/** Through PowerShell. Windows does not tell another process's working directory. */
export function windowsProcesses(machine: Machine): ProcessTable {
  const listed = fromList(() => list(machine));
  return {
    ...listed,
    namespace: async () => '',
    cwdOf: async () => undefined,
    executableOf: async (pid, since) =>
      (await listed.all(since).catch(() => [])).find((each) => each.pid === pid)?.executable,
  };
}

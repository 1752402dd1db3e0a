// What the command line and the server find as PowerShell under Wine. It only lists processes.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { asPowerShellWrites } from '../powershell';
import { describeProcess } from './processes';

// Through a file: the services that wmic starts would keep a pipe open.
const file = `C:\\wmic-${randomUUID()}.txt`;
const output = fs.openSync(file, 'w');
const query = ['process', 'get', 'Name,ParentProcessId,ProcessId'];
execFileSync('C:\\windows\\system32\\wbem\\wmic.exe', query, {
  stdio: ['ignore', output, 'ignore'],
});
const table = fs.readFileSync(file, 'utf16le');
for (const [, name, parent, pid] of table.matchAll(/^(\S+) +(\d+) +(\d+)/gm)) {
  const { startedAt, commandLine, home = '' } = describeProcess(Number(pid), Number(parent), name);
  // Test files run side by side, and one's stand-in for an agent must not show in another's list.
  if (!process.env.USERPROFILE!.startsWith(home)) continue;
  const started = new Date(startedAt).toISOString();
  const row = { pid: Number(pid), parent: Number(parent), name, command: commandLine, started };
  process.stdout.write(asPowerShellWrites(row));
}

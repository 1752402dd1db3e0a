import path from 'node:path';
import { processTable } from '../../src/system/processes';
import { contentOf, filesBelow, sha256 } from './files';
import { onlyOwnProcesses } from './own-processes';
import { dump } from './sqlite';

/** The same host and user wherever the fixture is opened, since both are part of what it stores. */
export function fixtureEnvironment(home: string, variables: Record<string, string>) {
  const tmpdir = path.join(home, 'tmp');
  const machine = {
    home,
    variables,
    tmpdir,
    platform: process.platform,
    hostname: 'fixture',
    uid: 0,
  };
  const processes = onlyOwnProcesses(processTable(machine), new Set());
  return { ...machine, processes, now: () => new Date() };
}

/** A digest of each of the agents' files, and of each database's rows. */
export function fixtureState(home: string) {
  const files = filesBelow(home).filter(
    (file) => !file.includes('.session-registry') && !/-(wal|shm)$/.test(file),
  );
  return Object.fromEntries(
    files.map((file) => [
      path.relative(home, file),
      sha256(file.endsWith('.db') ? JSON.stringify(dump(file)) : contentOf(file)),
    ]),
  );
}

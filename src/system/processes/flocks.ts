import fs from 'node:fs/promises';
import type { Machine } from '../environment';
import { codeOf } from '../errors';
import { entryAt } from '../files';
import { resolveLinks } from '../paths';
import { run } from '../run';

/** The pid that holds a file's `flock`, or `unknown` when that cannot be told. */
export type FlockHolder = number | 'unknown';

/** Those of the files that are locked, or may be. Node cannot try a `flock` itself. */
export async function flockHolders(
  machine: Machine,
  files: readonly string[],
): Promise<Map<string, FlockHolder>> {
  if (files.length === 0) return new Map();
  try {
    if (machine.platform === 'linux') return await fromProcLocks(files);
    return await (machine.platform === 'win32' ? byReading(files) : fromLsof(machine, files));
  } catch {
    return new Map(files.map((file) => [file, 'unknown']));
  }
}

async function fromProcLocks(files: readonly string[]): Promise<Map<string, FlockHolder>> {
  const table = await fs.readFile('/proc/locks', 'utf8');
  // By inode alone: on overlay and btrfs the device here differs from the one that `stat` gives.
  const locks = table.matchAll(/^\d+: FLOCK +\w+ +\w+ +(-?\d+) [0-9a-f]+:[0-9a-f]+:(\d+) /gm);
  const pids = new Map([...locks].map(([, pid, inode]) => [Number(inode), Number(pid)]));
  const holders = new Map<string, FlockHolder>();
  for (const file of files) {
    const pid = pids.get((await entryAt(file))?.ino ?? -1);
    if (pid !== undefined) holders.set(file, pid > 0 ? pid : 'unknown');
  }
  return holders;
}

/** macOS does not show locks, but a holder has the file open. */
async function fromLsof(
  { variables }: Machine,
  files: readonly string[],
): Promise<Map<string, FlockHolder>> {
  const options = {
    variables: { PATH: `/usr/sbin:/usr/bin:${variables.PATH ?? ''}` },
    acceptStatus: 1,
  };
  const given = new Map(
    await Promise.all(files.map(async (file) => [await resolveLinks(file), file] as const)),
  );
  const holders = new Map<string, FlockHolder>();
  let pid = 0;
  for (const line of (await run('lsof', ['-w', '-Fpn', '--', ...given.keys()], options)).split(
    '\n',
  )) {
    if (line.startsWith('p')) pid = Number(line.slice(1));
    const file = line.startsWith('n') ? given.get(line.slice(1)) : undefined;
    if (file) holders.set(file, pid);
  }
  return holders;
}

/** Windows' locks are mandatory, so reading a locked file fails. It does not say whose lock it is. */
async function byReading(files: readonly string[]): Promise<Map<string, FlockHolder>> {
  const holders = new Map<string, FlockHolder>();
  for (const file of files) {
    await fs.readFile(file).catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') holders.set(file, 'unknown');
    });
  }
  return holders;
}

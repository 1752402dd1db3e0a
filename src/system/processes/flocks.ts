import type { Stats } from 'node:fs';
import type { Machine, Variables } from '../environment';
import { codeOf, isMissing } from '../errors';
import { fs, impatientFs } from '../fs';
import { known } from '../look';
import { lookAtPath } from '../presence';
import { run } from '../run';
import { toolVariables } from './posix';
import { garbled, pidExists, wholeLines } from './proof';
import { ANY_TIME, ONLY_NEW, RecentAnswers } from './recent-answers';
import type { ProcessSnapshot } from './snapshot';

/** The pid that holds a file's `flock`. `someone`: it is held, by whoever. `unknown`: it may be. */
export type FlockHolder = number | 'someone' | 'unknown';

type HolderFinder = (file: string, stats: Stats) => FlockHolder | undefined;

/** Whether it only waits, its kind, its pid and its inode. */
const LOCK = /^\d+: +(-> +)?(\S+) +\S+ +\S+ +(-?\d+) \S+:(\d+) \S+ \S+$/;
/** The kernel hands the table over a page at a time, and may skip a lock if others go in between. */
const SURELY_ONE_PAGE = 3500;

const lsofAnswers = new RecentAnswers();

/** Those of the files that are locked, or may be. Node cannot try a `flock` itself. */
export async function flockHolders(
  { env: machine, processes }: { env: Machine; processes?: Pick<ProcessSnapshot, 'isIdle'> },
  files: readonly string[],
  variables = toolVariables(machine.variables),
): Promise<Map<string, FlockHolder>> {
  const holders = new Map<string, FlockHolder>();
  const present = new Map<string, Stats>();
  for (const file of files) {
    const found = await lookAtPath(file);
    if (found.is === 'yes') present.set(file, found.value);
    if (found.is === 'unknown') holders.set(file, 'unknown');
  }
  if (present.size === 0) return holders;
  const finder = await known(() => {
    if (machine.platform === 'linux') return fromProcLocks();
    const paths = [...present.keys()];
    if (machine.platform === 'win32') return byReading(paths);
    const question = JSON.stringify([...present].map(([file, { ino }]) => [file, ino]));
    const since = processes?.isIdle ? ANY_TIME : ONLY_NEW;
    return lsofAnswers.get(question, since, () => fromLsof(machine, paths, variables));
  });
  for (const [file, stats] of present) {
    const holder = finder.is === 'yes' ? finder.value(file, stats) : 'unknown';
    if (holder !== undefined) holders.set(file, holder);
  }
  return holders;
}

async function fromProcLocks(): Promise<HolderFinder> {
  let table = await fs.readFile('/proc/locks', 'utf8');
  if (table.length > SURELY_ONE_PAGE) table += await fs.readFile('/proc/locks', 'utf8');
  const locks = wholeLines(table, '/proc/locks').map((line) => LOCK.exec(line));
  // By inode alone: on overlay and btrfs the device here differs from the one that `stat` gives.
  const holders = new Map<number, FlockHolder>();
  for (const [, waits, kind, pid, inode] of locks.filter((lock) => lock !== null)) {
    if (kind === 'FLOCK' && !waits)
      holders.set(Number(inode), Number(pid) > 0 ? Number(pid) : 'unknown');
  }
  const otherwise = locks.includes(null) ? 'unknown' : undefined;
  return (_, { ino }) => holders.get(ino) ?? otherwise;
}

/** macOS does not show locks, but a holder has the file open. */
async function fromLsof(
  { uid }: Machine,
  files: readonly string[],
  variables: Variables,
): Promise<HolderFinder> {
  // It ends with 1 both when a file is not open and when it fails. An answer that works shows us.
  const args = ['-w', '-Fpi', '-p', String(process.pid), '--', ...files];
  const answer = await run('lsof', args, { variables, acceptStatus: 1, failsOnComplaint: true });
  const lines = wholeLines(answer, 'lsof');
  if (!lines.includes(`p${process.pid}`) || !lines.every((line) => /^(?:[pi]\d+|f.*)$/.test(line)))
    throw garbled('lsof');
  // By inode, since it spells some names in its own way.
  const holders = new Map<number, number>();
  let pid = 0;
  for (const line of lines) {
    const value = Number(line.slice(1));
    if (line.startsWith('p')) pid = value;
    if (line.startsWith('i') && (pid !== process.pid || !holders.has(value)))
      holders.set(value, pid);
  }
  // Only root is shown what other users have open.
  return (_, stats) => {
    const holder = holders.get(stats.ino);
    if (holder !== undefined && pidExists(holder)) return holder;
    return uid && stats.uid !== uid ? 'unknown' : undefined;
  };
}

/** Windows' locks are mandatory, so reading a locked file fails. It does not say whose lock it is. */
async function byReading(files: readonly string[]): Promise<HolderFinder> {
  const holders = new Map<string, FlockHolder>();
  for (const file of files) {
    await impatientFs.readFile(file).catch((error: unknown) => {
      if (!isMissing(error)) holders.set(file, codeOf(error) === 'EBUSY' ? 'someone' : 'unknown');
    });
  }
  return (file) => holders.get(file);
}

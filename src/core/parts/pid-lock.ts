import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentLock } from '../../model/part';
import type { Environment } from '../../system/environment';
import { codeOf, unlessMissingSync } from '../../system/errors';
import { draftOf, entryAt, PRIVATE_FILE, removeFile } from '../../system/files';
import { fs, readFileSync } from '../../system/fs';
import { isThisHost } from '../../system/hosts';
import { parseObject, textAt, type JsonObject } from '../../system/json';
import { look } from '../../system/look';

/** Throws once the agent has taken the lock from us. Call it before the step that commits. */
export type AssertHeld = () => void;

type PidLock = Exclude<AgentLock, { style: 'folder' }>;

const WAIT_MS = 5000;
const RETRY_MS = 20;
const HEARTBEAT_MS = 2000;
/** How long a holder may take between creating its lock and writing its pid there. */
const UNWRITTEN_MS = 2000;

const tokensInUse = new Set<string>();

/** Runs `work` while a file that names this process stands where the agent looks for its lock. */
export async function withPidLock<T>(
  file: string,
  lock: PidLock,
  env: Environment,
  work: (assertHeld: AssertHeld) => Promise<T>,
): Promise<T> {
  const lockFile = lockFileOf(file, lock);
  const token = randomUUID();
  const isOurs = (): boolean => holderOf(lockFile)?.token === token;
  let heartbeat: NodeJS.Timeout | undefined;
  tokensInUse.add(token);
  try {
    await acquire(lockFile, lock, env, token);
    heartbeat = setInterval(() => {
      fs.utimes(lockFile, new Date(), new Date()).catch(() => undefined);
    }, HEARTBEAT_MS);
    return await work(() => {
      if (!isOurs()) throw new Error(`the agent took back its lock on ${file}`);
    });
  } finally {
    clearInterval(heartbeat);
    tokensInUse.delete(token);
    if (isOurs()) await removeFile(lockFile);
  }
}

/** Removes what a crash left of a lock, without waiting for a holder that is alive. */
export async function tidyPidLock(
  file: string,
  lock: AgentLock | undefined,
  env: Environment,
): Promise<void> {
  if (!lock || lock.style === 'folder') return;
  const lockFile = lockFileOf(file, lock);
  await removeFile(draftOf(lockFile));
  if (await isAbandoned(lockFile, lock, env))
    await reclaim(lockFile, lock, env, claimOf(lock, env, randomUUID()));
}

function lockFileOf(file: string, { style }: PidLock): string {
  const { dir, name } = path.parse(file);
  return style === 'owner-file' ? `${file}.lock` : path.join(dir, `${name}.lock`);
}

function claimOf({ style }: PidLock, env: Environment, token: string): string {
  const [pid, now] = [process.pid, env.now().toISOString()];
  return JSON.stringify(
    style === 'owner-file'
      ? { token, pid, hostname: env.hostname, acquiredAt: now }
      : { token, pid, since: now },
  );
}

function holderOf(lockFile: string): JsonObject | undefined {
  return parseObject(unlessMissingSync(() => readFileSync(lockFile, 'utf8')) ?? '');
}

async function acquire(
  file: string,
  lock: PidLock,
  env: Environment,
  token: string,
): Promise<void> {
  for (const deadline = performance.now() + WAIT_MS; ; await sleep(RETRY_MS)) {
    const claim = claimOf(lock, env, token);
    if (await create(file, claim)) return;
    if (await isAbandoned(file, lock, env)) await reclaim(file, lock, env, claim);
    if (performance.now() > deadline) throw new Error(`the agent holds the lock ${file}`);
  }
}

/** Links a finished file into place: a crash must not leave an empty lock, which nobody reclaims. */
async function create(file: string, claim: string): Promise<boolean> {
  const draft = draftOf(file);
  try {
    // A draft that a crash left may still be linked to a lock.
    await removeFile(draft);
    await fs.writeFile(draft, claim, { flag: 'wx', mode: PRIVATE_FILE });
    await fs.link(draft, file).catch(async (error: unknown) => {
      if (!['EPERM', 'ENOTSUP', 'ENOSYS'].includes(codeOf(error) ?? '')) throw error;
      await fs.writeFile(file, claim, { flag: 'wx', mode: PRIVATE_FILE });
    });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  } finally {
    await removeFile(draft);
  }
}

async function isAbandoned(file: string, lock: PidLock, env: Environment): Promise<boolean> {
  const stats = await entryAt(file);
  if (!stats) return false;
  const holder = holderOf(file);
  const pid = holder?.pid;
  if (lock.style === 'owner-file') {
    if (typeof pid !== 'number' || !isThisHost(env, holder?.hostname)) return false;
  } else {
    const age = env.now().getTime() - stats.mtimeMs;
    if (age >= lock.staleMs) return true;
    // One that is garbled may have a holder for as long as its heartbeat is fresh.
    if (typeof pid !== 'number') return stats.size === 0 && age >= UNWRITTEN_MS;
  }
  // A process has one thread that locks, so this is a release of ours that failed.
  if (pid === process.pid) return !tokensInUse.has(textAt(holder, 'token') ?? '');
  return (await look(() => env.processes.find(pid))).is === 'no';
}

async function reclaim(
  file: string,
  lock: PidLock,
  env: Environment,
  claim: string,
): Promise<void> {
  if (lock.style === 'heartbeat-file') return removeFile(file);
  const recovery = `${file}.recovery`;
  if (await isAbandoned(recovery, lock, env)) await removeFile(recovery);
  if (!(await create(recovery, claim))) return;
  try {
    // Another waiter may have reclaimed it, and taken it, since we looked.
    if (await isAbandoned(file, lock, env)) await removeFile(file);
  } finally {
    await removeFile(recovery);
  }
}

import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from './environment';
import {
  entryAt,
  makeFolder,
  namesIn,
  PRIVATE_FILE,
  randomToken,
  removeFile,
  sha256,
} from './files';
import { fs } from './fs';
import { namesOf, withHostnames } from './hosts';
import { lookForProcess } from './processes';

// Each contender creates an empty file that names it, then looks: alone, it holds the lock. Names
// are never reused, so clearing a dead holder's cannot race, and an empty file fits on a full disk.
// The lock libraries go by age alone, and would rob a live holder that is busy or suspended.

const CLAIM = /^([0-9a-f]{12})-(\d+)-(\d+)-[0-9a-f]+$/;
const HEARTBEAT_MS = 10_000;
/** Only for a holder on another host or in another container, whose pid we cannot check. */
const SILENT_FOR_MS = 10 * 60_000;

const claimsOfThisThread = new Set<string>();

export class LockBusy extends Error {}

export interface LockOptions {
  waitMs: number;
  signal?: AbortSignal;
}

interface Identity {
  scope: string;
  start: string;
  /** Absent when we pose as a stranger. */
  namespace?: string;
}

const scopeOf = (place: string): string => sha256(place).slice(0, 12);

function unlessAborted(turn: Promise<void>, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => reject(signal?.reason as Error);
    signal?.addEventListener('abort', abort);
    void turn.then(resolve).finally(() => signal?.removeEventListener('abort', abort));
  });
}

/** One holder at a time among all processes that share a folder. */
export class ProcessLock {
  private identity?: Promise<Identity>;
  private lastInLine = Promise.resolve();

  constructor(
    private readonly folder: string,
    private readonly env: Environment,
  ) {}

  /** Our own callers take turns, however long that takes. `waitMs` is for other processes. */
  async hold<T>(options: LockOptions, work: () => Promise<T>): Promise<T> {
    if (options.waitMs === 0) return this.claim(options, work);
    const earlier = this.lastInLine;
    const mine = unlessAborted(earlier, options.signal).then(() => this.claim(options, work));
    this.lastInLine = Promise.allSettled([earlier, mine]).then(() => undefined);
    return mine;
  }

  private async claim<T>(options: LockOptions, work: () => Promise<T>): Promise<T> {
    const claim = await this.acquire(options);
    const heartbeat = setInterval(() => {
      fs.utimes(claim, new Date(), new Date()).catch(() => undefined);
    }, HEARTBEAT_MS);
    try {
      return await work();
    } finally {
      clearInterval(heartbeat);
      await this.withdraw(claim);
    }
  }

  private async acquire({ waitMs, signal }: LockOptions): Promise<string> {
    const deadline = performance.now() + waitMs;
    const { scope, start } = await this.whoAmI();
    await makeFolder(this.folder);
    for (;;) {
      const claim = path.join(this.folder, `${scope}-${process.pid}-${start}-${randomToken()}`);
      const rivalPid = await this.contend(claim);
      if (rivalPid === undefined) return claim;
      if (performance.now() >= deadline) throw new LockBusy(`process ${rivalPid} holds the lock`);
      await sleep(10 + Math.random() * 60, undefined, { signal });
    }
  }

  private async contend(claim: string): Promise<number | undefined> {
    let held = false;
    claimsOfThisThread.add(claim);
    try {
      await fs.writeFile(claim, '', { flag: 'wx', mode: PRIVATE_FILE });
      for (const name of await namesIn(this.folder)) {
        const rival = path.join(this.folder, name);
        const [, scope, pid, start] = CLAIM.exec(name) ?? [];
        if (rival === claim || !scope || !start) continue;
        if (await this.isAlive(rival, scope, Number(pid), start)) return Number(pid);
        await removeFile(rival);
      }
      held = true;
      return undefined;
    } finally {
      if (!held) await this.withdraw(claim);
    }
  }

  private async isAlive(file: string, scope: string, pid: number, start: string): Promise<boolean> {
    const me = await this.whoAmI();
    if (scope !== me.scope && !(await this.isEarlierScope(scope))) {
      return Date.now() - ((await entryAt(file))?.mtimeMs ?? 0) < SILENT_FOR_MS;
    }
    // A process has one thread that locks, so this is ours or a crashed worker's.
    if (pid === process.pid) return claimsOfThisThread.has(file);
    return (await lookForProcess(this.env.processes, { pid, start })).is !== 'no';
  }

  /** Whether it is ours under a name that the machine has had before. */
  private async isEarlierScope(scope: string): Promise<boolean> {
    const { namespace } = await this.whoAmI();
    if (namespace === undefined) return false;
    return namesOf(await withHostnames(this.env)).some(
      (name) => scopeOf(`${name} ${namespace}`) === scope,
    );
  }

  private async withdraw(claim: string): Promise<void> {
    // If this fails, our next attempt clears the claim, as does anyone's once we have ended.
    await removeFile(claim).catch(() => undefined);
    claimsOfThisThread.delete(claim);
  }

  private whoAmI(): Promise<Identity> {
    const table = this.env.processes;
    this.identity ??= (async () => {
      const me = await table.find(process.pid).catch(() => undefined);
      const namespace = await table.namespace().catch(() => undefined);
      // Without these nobody can check our pid, so pose as a stranger with a heartbeat.
      const isKnown = me?.start && namespace !== undefined;
      const place = isKnown ? `${this.env.hostname} ${namespace}` : randomToken();
      return {
        scope: scopeOf(place),
        start: me?.start || '0',
        namespace: isKnown ? namespace : undefined,
      };
    })();
    return this.identity;
  }
}

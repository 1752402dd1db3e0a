import { look, type Look } from '../look';
import { pidExists, withOwnProcess } from './proof';
import { ANY_TIME, recently } from './recent-answers';
import { START_SLACK_MS, type ProcessInfo, type ProcessTable, type RunningProgram } from './table';

export interface ProgramInFolder extends RunningProgram {
  /** `undefined` where the system does not tell. */
  cwd: string | undefined;
}

/** One reading of the process table, taken when it is first needed and shared by all agents. */
export class ProcessSnapshot {
  private readonly answers = new Map<unknown, unknown>();
  private begunAt = Date.now();
  private hasMoved = false;
  isIdle = false;

  constructor(
    private readonly table: ProcessTable,
    private readonly platform: NodeJS.Platform,
  ) {}

  /** The moment after which a program's answer about processes will do. */
  private get since(): number {
    return this.isIdle ? ANY_TIME : Math.max(this.begunAt, recently());
  }

  /** Lets an answer do that an operation got just before this one. */
  shareRecentAnswers(): void {
    this.begunAt = ANY_TIME;
  }

  /**
   * For a look that nobody has asked for, which starts no program while nothing changes. It sees a
   * process end, but one begin only if a record names it. So nothing may be moved on its word alone.
   */
  async whileIdle<T>(work: () => Promise<T>): Promise<T> {
    this.isIdle = true;
    try {
      return await work();
    } finally {
      this.isIdle = false;
      this.forget();
    }
  }

  /** Call it once sessions have moved, before the look for an agent that opened one meanwhile. */
  noteMove(): void {
    this.hasMoved = true;
  }

  /** For an agent whose process is its only sign: no list from before a move will do. */
  catchUpWithMoves(): void {
    if (!this.hasMoved) return;
    [this.hasMoved, this.begunAt] = [false, Date.now()];
    this.forget();
  }

  /** Call it before each look at what is in use, since processes come and go. */
  forget(): void {
    this.answers.clear();
  }

  /** Keeps an answer that depends on what runs for as long as the snapshot itself. */
  remember<T>(key: unknown, ask: () => T): T {
    if (!this.answers.has(key)) this.answers.set(key, ask());
    return this.answers.get(key) as T;
  }

  cwdOf(pid: number): Promise<string | undefined> {
    return this.table.cwdOf(pid, this.since);
  }

  executableOf(pid: number): Promise<string | undefined> {
    return this.table.executableOf(pid, this.since);
  }

  /** Rejects when the system will not say. */
  all(): Promise<RunningProgram[]> {
    return this.remember(this.table, async () => withOwnProcess(await this.table.all(this.since)));
  }

  /** With `writtenAt`: the process that wrote its pid down then. One that began later did not. */
  find(pid: number, writtenAt = Infinity): Promise<Look<ProcessInfo>> {
    return look(async () => {
      if (!pidExists(pid)) return undefined;
      // It may have begun since the snapshot was taken.
      const found =
        (await this.all()).find((each) => each.pid === pid) ??
        (await this.table.find(pid, this.since));
      return found && found.startedAt > writtenAt + START_SLACK_MS ? undefined : found;
    });
  }

  /** The other processes whose command line fits. Rejects when the system will not say. */
  programs(commandLine: RegExp): Promise<ProgramInFolder[]> {
    return this.remember(commandLine, async () => {
      const found = await Promise.all(
        (await this.all())
          .filter((each) => each.pid !== process.pid && commandLine.test(each.commandLine))
          .map(async (each) => ({
            ...each,
            cwd: await this.cwdOf(each.pid).catch(() => undefined),
          })),
      );
      if (this.platform === 'win32' || found.every(({ cwd }) => cwd !== undefined)) return found;
      // One that has just ended has no folder either, and would pass for running in every project.
      const running = new Set(
        withOwnProcess(await this.table.all(this.since)).map(({ pid }) => pid),
      );
      return found.filter(({ pid, cwd }) => cwd !== undefined || running.has(pid));
    });
  }
}

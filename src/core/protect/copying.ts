import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '../../model/result';
import { sum, unique } from '../../system/collections';
import { isMissing } from '../../system/errors';
import { removeTree } from '../../system/files';
import { NoRoom } from '../../system/gzip';
import { OutsideReader } from '../../system/outside-reader';
import { measure } from '../../system/trees';
import { readCatalog } from '../catalog/catalog';
import { copyKey } from '../catalog/entry';
import { readConfig } from '../config';
import type { Context } from '../context';
import { counter, type Controls } from '../controls';
import { underLock } from '../exclusive';
import { copiedAs } from '../parts/traits';
import { warnOfFailure, type Workload } from './due';
import { freeOnDisk, RECORD_BYTES, sizeOfCopy, type Shortfall } from './limit';
import { ChangedMeanwhile, type Allowance } from './packer';
import { stageRecords, updateCopy, type Job } from './update';

// Copying holds the lock, so that no delete or purge can cross it, but only for a short turn at a time.
const TURN = { sessions: 150, bytes: 24e6 };
/** Longer than a process that waits for the lock sleeps. */
const PAUSE_MS = 80;

/** One run through the sessions that are due. */
export class Copying {
  copied = 0;
  failures: number;
  /** The copies that were longer than their sessions, and are in the trash now. */
  readonly earlier: Session[] = [];
  readonly shortfall: Shortfall;
  private readonly queue: Job[];
  private readonly sizes: Map<string, number>;
  private used: number;
  private isDiskTighter = false;
  private readonly onDone: () => void;

  constructor(
    private readonly context: Context,
    { jobs, failures, sizes }: Workload,
    private readonly misfitsBefore: Shortfall['misfits'],
    private readonly controls: Controls,
  ) {
    [this.queue, this.failures, this.sizes] = [[...jobs], failures, sizes];
    this.used = sum(sizes.values());
    this.shortfall = { sessions: 0, isDiskFull: false, misfits: {} };
    this.onDone =
      jobs.length > 0 ? counter(controls, 'Making safety copies', jobs.length) : () => undefined;
  }

  /** How many sessions it has not come to. */
  get left(): number {
    return this.queue.length;
  }

  async run(): Promise<void> {
    const { context, controls } = this;
    using reader = new OutsideReader();
    for (let turn = 0; this.queue.length > 0 && !controls.signal?.aborted; turn++) {
      if (turn > 0) await sleep(PAUSE_MS);
      if ((await readConfig(context.env)).safetyNet !== context.config.safetyNet) return;
      await underLock(context, () =>
        this.takeTurn(reader).finally(() => removeTree(context.copies.staging)),
      );
    }
  }

  private async takeTurn(reader: OutsideReader): Promise<void> {
    const free = await freeOnDisk(this.context);
    const usedBefore = this.used;
    const roomNow = (): number => {
      const [underLimit, onDisk] = [
        this.context.config.safetyNetLimitMB * 1e6 - this.used,
        free - (this.used - usedBefore),
      ];
      this.isDiskTighter = onDisk < underLimit;
      return Math.min(underLimit, onDisk);
    };
    const batch = await this.stillLive(this.nextBatch(roomNow()));
    const staged = await stageRecords(this.context, batch);
    const allowance: Allowance = { reading: TURN.bytes, room: 0, reader };
    for (const [index, job] of batch.entries()) {
      if (allowance.reading <= 0 || this.controls.signal?.aborted)
        return void this.queue.unshift(...batch.slice(index));
      const { entry, name } = job;
      allowance.room = roomNow() - (entry.session.protected ? 0 : RECORD_BYTES);
      const state = await updateCopy(this.context, job, staged, allowance, (each) =>
        this.earlier.push(each),
      ).catch((error: unknown) =>
        error instanceof NoRoom ? ('misfit' as const) : this.fail(job, error),
      );
      const size =
        state === 'unfinished'
          ? (await measure(this.context.copies.folderOf(name))).bytes
          : await sizeOfCopy(this.context, name);
      this.used += size - (this.sizes.get(name) ?? 0);
      this.sizes.set(name, size);
      if (state === 'unfinished') return void this.queue.unshift(...batch.slice(index));
      if (state === 'misfit') this.leaveOut(job, roomNow());
      else this.onDone();
      if (state === 'copied') this.copied++;
    }
  }

  private nextBatch(room: number): Job[] {
    const batch: Job[] = [];
    for (let bytes = 0; batch.length < TURN.sessions && bytes < TURN.bytes;) {
      const job = this.queue.shift();
      if (!job) break;
      const { session } = job.entry;
      const misfitIn = this.misfitsBefore[job.name];
      const isHopeless =
        (misfitIn !== undefined && room <= misfitIn) ||
        (this.shortfall.sessions > 0 && session.bytes + RECORD_BYTES > room);
      // One that has a copy is always looked at: it may have been cut short.
      if (isHopeless && !session.protected) this.leaveOut(job, misfitIn);
      else {
        batch.push(job);
        bytes += session.protected ? 0 : session.bytes;
      }
    }
    return batch;
  }

  /** That a session is still there shows in its main file, but not in rows: some may outlast it. */
  private async stillLive(jobs: Job[]): Promise<Job[]> {
    const inRecords = jobs.filter(
      ({ footprint }) => footprint.parts[0] && copiedAs(footprint.parts[0]) === 'records',
    );
    if (inRecords.length === 0) return jobs;
    const { live } = await readCatalog(
      this.context,
      unique(inRecords.map(({ entry }) => entry.agent.id)),
    );
    const now = new Map(live.map((entry) => [copyKey(entry.session), entry]));
    return jobs.flatMap((job) => {
      const entry = inRecords.includes(job) ? now.get(copyKey(job.entry.session)) : job.entry;
      if (!entry) this.onDone();
      return entry ? { ...job, entry } : [];
    });
  }

  private leaveOut({ name }: Job, room: number | undefined): void {
    this.shortfall.sessions++;
    this.shortfall.isDiskFull = this.isDiskTighter;
    if (room !== undefined) this.shortfall.misfits[name] = room;
    this.onDone();
  }

  private fail({ entry }: Job, error: unknown): undefined {
    if (error instanceof ChangedMeanwhile || isMissing(error)) return;
    this.failures++;
    warnOfFailure(this.context, entry, error);
  }
}

import path from 'node:path';
import { groupBy, memoize, once } from '../../system/collections';
import { known } from '../../system/look';
import type { Batch } from '../kit/description';
import type { ClaudeSession } from './list';
import type { StoreIndex } from './store-index';
import { outputKey, outputsIn, pointersIn } from './tool-output';

/** Finds the tool output that the sessions of a batch share. It reads only transcripts that may. */
export class SharedOutput {
  private readonly pointersIn = memoize((transcript: string) =>
    known(() => pointersIn(transcript)),
  );
  private readonly outputsOf = memoize((sessionId: string) =>
    outputsIn(sessionId, this.index.inProjects.get(sessionId) ?? []),
  );
  private readonly orphans = once(() => this.findOrphans());
  private readonly byLineage: Map<string | undefined, ClaudeSession[]>;
  /** Those whose first message does not tell what they were copied from. */
  private readonly ofAnySource: ClaudeSession[];

  constructor(
    private readonly batch: Pick<Batch<ClaudeSession>, 'live' | 'stays' | 'areGone'>,
    private readonly index: StoreIndex,
  ) {
    this.byLineage = groupBy(batch.live, ({ lineage }) => lineage);
    this.byLineage.delete(undefined);
    this.ofAnySource = batch.live.filter(mayHaveAnySource);
  }

  /** Its own outputs that a session which stays points at, or may. */
  async lentBy({
    sessionId,
    lineage,
  }: Pick<ClaudeSession, 'sessionId' | 'lineage'>): Promise<string[]> {
    const outputs = await this.outputsOf(sessionId);
    if (outputs.length === 0 || !this.index.hasEveryTranscript) return outputs;
    const { live, stays, areGone } = this.batch;
    // Nothing is left to tell which sessions were copied from one that is gone.
    const forks = areGone ? live : [...(this.byLineage.get(lineage) ?? []), ...this.ofAnySource];
    const transcripts = forks.filter(stays).map(({ location }) => location);
    const lent = new Set<string>();
    for (const transcript of [...transcripts, ...this.index.behindLinks]) {
      const pointers = await this.pointersIn(transcript);
      if (pointers.is === 'unknown') return outputs;
      for (const output of outputs)
        if (pointers.value.has(outputKey(output) ?? '')) lent.add(output);
    }
    return [...lent];
  }

  /** Other sessions' outputs that it points at. With a copy of them, it can return after they are gone. */
  async borrowedBy(session: ClaudeSession): Promise<string[]> {
    const { sessionId, location, backupAt, facts } = session;
    if (this.batch.areGone && backupAt === undefined) return [];
    if (!mayHaveAnySource(session) && !(await this.hasLenderNearby(session))) return [];
    const pointers = await this.pointersIn(backupAt ?? location);
    // The footprint names a transcript that cannot be read.
    if (pointers.is === 'unknown') return [];
    const borrowed: string[] = [];
    for (const [owner = '', keys] of groupBy(pointers.value, (key) => key.split('/')[0])) {
      if (owner === sessionId) continue;
      for (const output of await this.outputsOf(owner))
        if (keys.includes(outputKey(output) ?? '')) borrowed.push(output);
    }
    // After `/clear` its own shell output lands in another session's folder. The purge sees to that.
    const isShellOutput = (file: string): boolean => path.basename(path.dirname(file)) === 'tasks';
    return borrowed.filter((file) => !facts.afterClear || !isShellOutput(file));
  }

  private async hasLenderNearby({ sessionId, lineage, location }: ClaudeSession): Promise<boolean> {
    if (this.byLineage.get(lineage)?.some((other) => other.sessionId !== sessionId)) return true;
    return (await this.orphans()).has(path.basename(path.dirname(location)));
  }

  /** The projects that have output of a session that is gone, by their folder's name. */
  private async findOrphans(): Promise<Set<string>> {
    const liveIds = new Set(this.batch.live.map(({ sessionId }) => sessionId));
    const projects = new Set<string>();
    for (const [sessionId, paths] of this.index.inProjects) {
      if (liveIds.has(sessionId)) continue;
      const outputs = await known(() => this.outputsOf(sessionId));
      if (outputs.is === 'unknown' || outputs.value.length > 0)
        for (const each of paths) projects.add(path.basename(path.dirname(each)));
    }
    return projects;
  }
}

function mayHaveAnySource({ forkedFrom, facts, isUnread }: ClaudeSession): boolean {
  return forkedFrom !== undefined || facts.afterCompaction === true || isUnread === true;
}

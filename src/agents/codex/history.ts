import type { Source } from '../../model/message';
import { groupBy, once, uniqueBy } from '../../system/collections';
import { unlessMissing } from '../../system/errors';
import { entryAt } from '../../system/files';
import { fs } from '../../system/fs';
import { isPacked } from '../../system/zstd';
import { oncePerStore } from '../kit/stores';
import type { CodexSession } from './list';
import { storeOfRollout, type CodexStore } from './places';
import { readRollout, type RolloutFacts } from './rollout';
import { findRollouts, inOrder, rolloutAt, type RolloutFile } from './rollout-files';

// A fork or a revert starts a rollout that continues another, from one of its records' ordinals.

/** A listing has read the facts of a live one. */
export type Rollout = RolloutFile & { facts?: RolloutFacts };

/** The part of a rollout that belongs to a conversation. */
export interface Stretch extends RolloutFile {
  /** Where it is now. */
  file: string | undefined;
  facts: RolloutFacts;
  /** The ordinal at which a fork left it. */
  end?: number;
  /** The ordinal from which a revert has undone it. */
  undoneFrom?: number;
}

const rolloutsOf = oncePerStore(({ folder }: CodexStore) => findRollouts(folder));

/** The rollouts of the session and of its subagents, by thread and oldest first. */
export function familyOf({
  live,
  descendants,
  trashed,
}: Source<CodexSession>): Map<string, Rollout[]> {
  const family: Rollout[] = trashed
    ? trashed.ownFiles.flatMap((file) => rolloutAt(file) ?? [])
    : [live, ...descendants].flatMap(({ segments }) => segments);
  // While Codex packs or unpacks a rollout, it is there in both forms.
  const single = uniqueBy(inOrder(family), ({ rolloutId }) => rolloutId);
  return groupBy(single, ({ threadId }) => threadId);
}

export async function stretchesOf(
  source: Source,
  rollouts: readonly Rollout[],
): Promise<Stretch[]> {
  const stretches: Stretch[] = [];
  for (const rollout of rollouts)
    stretches.push(await stretchOf(rollout, source.locate(rollout.path)));
  return stretches;
}

async function stretchOf(rollout: Rollout, file: string | undefined): Promise<Stretch> {
  if (rollout.facts || file === undefined) return { facts: {}, ...rollout, file };
  const stats = await unlessMissing(fs.stat(file));
  const facts = stats?.isFile() ? await readRollout(file, stats.size, isPacked(rollout.path)) : {};
  return { ...rollout, file, facts };
}

/** What a fork inherits, oldest first, as far back as the store or the trash has it. */
export async function inheritedBy(source: Source<CodexSession>, fork: Stretch): Promise<Stretch[]> {
  const inStore = once(() =>
    source.live ? rolloutsOf(source.live.store) : findRollouts(storeOfRollout(source.location)),
  );
  const line = [fork];
  for (let heir = fork; heir.facts.baseRolloutId;) {
    const isBase = ({ rolloutId }: RolloutFile): boolean => rolloutId === heir.facts.baseRolloutId;
    if (line.some(isBase)) break;
    const live = (await inStore()).rollouts.find(isBase);
    const [base, file] = live ? [live, live.path] : await trashedBase(source, heir, isBase);
    if (!base || !file || !(await entryAt(file))?.isFile()) break;
    const end = Math.min(heir.facts.baseEnd ?? Infinity, heir.end ?? Infinity);
    line.unshift((heir = { ...(await stretchOf(base, file)), end }));
  }
  return line.slice(0, -1);
}

async function trashedBase(
  { inTrash }: Source,
  { threadId, facts }: Stretch,
  isBase: (rollout: RolloutFile) => boolean,
): Promise<[base?: RolloutFile, file?: string]> {
  for (const id of [facts.forkedFrom ?? [], threadId].flat()) {
    for (const trashed of (await inTrash?.(id)) ?? []) {
      const base = trashed.ownFiles.flatMap((file) => rolloutAt(file) ?? []).find(isBase);
      if (base) return [base, trashed.locate(base.path)];
    }
  }
  return [];
}

/** Undoes whatever does not lead to the last stretch. Where a first line is damaged, nothing before it is. */
export function withReverts(stretches: readonly Stretch[]): Stretch[] {
  let heir: Stretch | undefined;
  const mark = (stretch: Stretch): Stretch => {
    if (heir?.facts.cwd === undefined) return (heir = stretch);
    const { baseRolloutId, baseEnd = Infinity } = heir.facts;
    if (baseRolloutId !== stretch.rolloutId) return { ...stretch, undoneFrom: 0 };
    return (heir = { ...stretch, undoneFrom: Math.min(baseEnd, heir.undoneFrom ?? Infinity) });
  };
  return stretches.toReversed().map(mark).reverse();
}

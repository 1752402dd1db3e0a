import fs from 'node:fs';
import type { Scan, StoredSession } from '../../core/agent';
import { descendantFinder } from '../../core/subagents';
import { groupBy, sum, unique } from '../../system/collections';
import { isMissing, messageOf } from '../../system/errors';
import { archiveOf, type Store } from './places';
import { readRollout, type RolloutFacts } from './rollout';
import { findRollouts, inOrder, type RolloutFile } from './rollout-files';
import { readThreadIndex, type IndexedThread } from './thread-index';

export interface Segment extends RolloutFile {
  facts: RolloutFacts;
  bytes: number;
  modifiedAt: number;
}

export interface CodexSession extends StoredSession {
  store: Store;
  /** Oldest first. */
  segments: Segment[];
  nameCell?: IndexedThread['nameCell'];
}

export async function listStore(store: Store, scan: Scan): Promise<CodexSession[]> {
  const { rollouts } = await findRollouts(store.root, scan.warn);
  if (rollouts.length === 0) return [];
  const index = await readThreadIndex(store, scan.warn);
  const sessions: CodexSession[] = [];
  for (const [id, files] of groupBy(rollouts, ({ threadId }) => threadId)) {
    const segments: Segment[] = [];
    for (const file of inOrder(files)) {
      const segment = await readSegment(file, scan);
      if (segment) segments.push(segment);
    }
    if (segments.length > 0) sessions.push(describe(store, segments, index.get(id)));
  }
  linkThreads(sessions);
  return sessions;
}

async function readSegment(file: RolloutFile, scan: Scan): Promise<Segment | undefined> {
  let stats: fs.Stats | undefined;
  let facts: RolloutFacts = {};
  try {
    const { size } = (stats = fs.lstatSync(file.path));
    if (stats.isFile())
      facts = await scan.rememberAsync(file.path, stats, () => readRollout(file.path, size));
  } catch (error) {
    if (isMissing(error)) return undefined;
    scan.warn(`${file.path} cannot be read: ${messageOf(error)}`);
  }
  return { ...file, facts, bytes: stats?.size ?? 0, modifiedAt: stats?.mtimeMs ?? 0 };
}

function describe(store: Store, segments: Segment[], indexed: IndexedThread = {}): CodexSession {
  const { threadId, path: location } = segments[0] as Segment;
  const fact = <K extends keyof RolloutFacts>(key: K): RolloutFacts[K] =>
    segments.find(({ facts }) => facts[key] !== undefined)?.facts[key];
  const recordedAt = Math.max(
    indexed.updatedAt ?? 0,
    ...segments.map(({ facts }) => facts.lastRecordAt ?? 0),
  );
  const labels = [
    fact('headless') && 'headless',
    location.startsWith(archiveOf(store.root)) && 'archived',
  ];
  return {
    sessionId: threadId,
    title: indexed.name ?? indexed.title ?? fact('firstPrompt'),
    cwd: indexed.cwd ?? fact('cwd') ?? null,
    updatedAt: recordedAt || Math.max(...segments.map(({ modifiedAt }) => modifiedAt)),
    bytes: sum(segments.map(({ bytes }) => bytes)),
    location,
    labels: labels.filter((label) => typeof label === 'string'),
    empty: (!indexed.title && segments.every(({ facts }) => facts.empty)) || undefined,
    forkedFrom: fact('forkedFrom'),
    parentId: fact('parentId') ?? indexed.parentId,
    store,
    segments,
    nameCell: indexed.nameCell,
  };
}

/** Sets `dependsOn`, and frees the subagents whose parent is not in this store. */
function linkThreads(sessions: readonly CodexSession[]): void {
  const ids = new Set(sessions.map(({ sessionId }) => sessionId));
  for (const session of sessions) if (!ids.has(session.parentId ?? '')) delete session.parentId;
  const owners = new Map(
    sessions.flatMap(({ segments }) => segments.map((each) => [each.rolloutId, each.threadId])),
  );
  const descendantsOf = descendantFinder(sessions);
  for (const session of sessions) {
    const family = [session, ...descendantsOf(session)];
    const sources = family
      .flatMap(({ segments }) => segments)
      .flatMap(({ facts: { baseRolloutId, forkedFrom } }) =>
        // A rollout that is not here may be in the trash, under the id of the fork's source.
        baseRolloutId
          ? (owners.get(baseRolloutId) ?? [baseRolloutId, forkedFrom ?? []].flat())
          : [],
      )
      .filter((id) => !family.some(({ sessionId }) => sessionId === id));
    if (sources.length > 0) session.dependsOn = unique(sources);
  }
}

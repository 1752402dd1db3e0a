import { descendantFinder } from '../../model/subagents';
import { groupBy, sum, unique } from '../../system/collections';
import type { SessionIn } from '../kit/description';
import type { Scan } from '../kit/scan';
import { addFoldersUsed } from './folders-used';
import { archiveOf, type CodexStore } from './places';
import { readRollout, type RolloutFacts } from './rollout';
import { findRollouts, inOrder, type RolloutFile } from './rollout-files';
import { readThreadIndex, type IndexedThread } from './thread-index';
import { requestIn } from './voices';

export interface Segment extends RolloutFile {
  facts: RolloutFacts;
  /** It is a link or cannot be opened, so it has no facts. */
  isUnread?: boolean;
  bytes: number;
  modifiedAt: number;
}

export interface CodexSession extends SessionIn<CodexStore> {
  /** Oldest first. */
  segments: Segment[];
  nameCells?: IndexedThread['nameCells'];
  isUnindexed?: boolean;
}

export async function list(store: CodexStore, scan: Scan): Promise<CodexSession[]> {
  const earlierGaps = scan.gaps.length;
  const { rollouts } = await findRollouts(store.folder, scan);
  if (rollouts.length === 0) return [];
  const index = await readThreadIndex(store, scan);
  // What could not be read may have a thread's prompt, or another of its segments.
  const isWhole = scan.gaps.length === earlierGaps;
  const sessions: CodexSession[] = [];
  for (const [id, files] of groupBy(rollouts, ({ threadId }) => threadId)) {
    const segments: Segment[] = [];
    for (const file of inOrder(files)) {
      const scanned = await scan.file(file.path, readRollout);
      if (scanned)
        segments.push({
          ...file,
          ...scanned,
          facts: scanned.facts ?? {},
          isUnread: !scanned.facts,
        });
    }
    if (segments.length > 0) sessions.push(describe(store, segments, index.get(id)));
  }
  if (!isWhole) for (const session of sessions) delete session.empty;
  linkThreads(sessions);
  await addFoldersUsed(sessions, scan);
  return sessions;
}

function describe(
  store: CodexStore,
  segments: Segment[],
  indexed: IndexedThread = {},
): CodexSession {
  const { threadId, path: location } = segments[0] as Segment;
  const fact = <K extends keyof RolloutFacts>(key: K): RolloutFacts[K] =>
    segments.find(({ facts }) => facts[key] !== undefined)?.facts[key];
  const recordedAt = Math.max(
    indexed.updatedAt ?? 0,
    ...segments.map(({ facts }) => facts.lastRecordAt ?? 0),
  );
  const labels = [
    fact('madeFor'),
    fact('headless') && 'headless',
    location.startsWith(archiveOf(store.folder)) && 'archived',
  ];
  // A row's title is read only in part, which may end before or within the request.
  const { context, typed } = requestIn(indexed.title ?? '');
  const titles = context ? [fact('firstPrompt'), typed] : [typed, fact('firstPrompt')];
  return {
    sessionId: threadId,
    title: indexed.name ?? titles.find(Boolean),
    branch: indexed.branch ?? segments.findLast(({ facts }) => facts.branch)?.facts.branch,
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
    nameCells: indexed.nameCells,
    isUnindexed: indexed.cwd === undefined,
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

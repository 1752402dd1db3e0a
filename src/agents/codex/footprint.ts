import path from 'node:path';
import type { Footprint } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import { descendantFinder } from '../../core/subagents';
import { groupBy, memoize } from '../../system/collections';
import { namesIn } from '../../system/files';
import { requireSqlite } from '../../system/sqlite/database';
import { findDatabases, isKnown, rowParts } from './databases';
import type { CodexSession } from './list';
import { historyOf, nameIndexOf, type Store } from './places';

/** Their entries are named `<id>` or `<id>.<more>`. */
const SIDE_FOLDERS = ['shell_snapshots', 'tui-thread-reference-capabilities', 'generated_images'];

export async function footprintsOf(
  targets: readonly CodexSession[],
  live: readonly CodexSession[],
): Promise<Footprint[]> {
  const databasesOf = memoize(findDatabases);
  const sideFilesOf = memoize(sideFilesByThread);
  const finderFor = memoize((store: Store) =>
    descendantFinder(live.filter((session) => session.store === store)),
  );
  const footprints: Footprint[] = [];
  for (const target of targets) {
    const { store } = target;
    const [databases, sideFiles] = [await databasesOf(store), await sideFilesOf(store)];
    if (databases.some(isKnown)) requireSqlite();
    const family = [target, ...finderFor(store)(target)];
    const ids = family.map(({ sessionId }) => sessionId);
    const rollouts = family.flatMap(({ segments }) => segments);
    const owned = [
      ...rollouts.map((rollout) => rollout.path),
      ...ids.flatMap((id) => sideFiles.get(id) ?? []),
    ];
    footprints.push({
      parts: [
        ...owned.map((file): Part => ({ kind: 'owned', path: file })),
        ...lineParts(store, ids),
        ...rowParts(databases, rollouts),
      ],
      subagents: ids.slice(1),
    });
  }
  return footprints;
}

function lineParts({ root }: Store, ids: string[]): Part[] {
  return [
    { kind: 'lines', path: historyOf(root), where: { session_id: ids }, orderBy: 'ts' },
    { kind: 'lines', path: nameIndexOf(root), where: { id: ids }, orderBy: 'updated_at' },
  ];
}

export async function sideFilesByThread({
  root,
}: Store): Promise<Map<string | undefined, string[]>> {
  const files = await Promise.all(
    SIDE_FOLDERS.map(async (folder) =>
      (await namesIn(path.join(root, folder))).map((name) => path.join(root, folder, name)),
    ),
  );
  return groupBy(files.flat(), (file) => path.basename(file).split('.')[0]);
}

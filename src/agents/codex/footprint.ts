import path from 'node:path';
import type { Part } from '../../model/part';
import { groupBy } from '../../system/collections';
import { namesIn } from '../../system/files';
import { requireSqlite } from '../../system/sqlite/database';
import type { Batch, FootprintFinder } from '../kit/description';
import { familyFinder, ownFile } from '../kit/footprints';
import { findDatabases, isKnown, rowParts } from './databases';
import type { CodexSession } from './list';
import { historyOf, nameIndexOf } from './places';

/** Their entries are named `<id>` or `<id>.<more>`. */
const SIDE_FOLDERS = ['shell_snapshots', 'tui-thread-reference-capabilities', 'generated_images'];

export async function footprints(
  batch: Batch<CodexSession>,
): Promise<FootprintFinder<CodexSession>> {
  const { folder } = batch.store;
  const [databases, sideFiles] = [
    await findDatabases(batch.store),
    await sideFilesByThread(folder),
  ];
  if (databases.some(isKnown)) requireSqlite();
  const familyOf = familyFinder(batch);
  return (session) => {
    const family = familyOf(session);
    const ids = family.map(({ sessionId }) => sessionId);
    const rollouts = family.flatMap(({ segments }) => segments);
    const [main, ...others] = rollouts.map((rollout) => ownFile(rollout.path));
    const parts: Part[] = [
      ...others,
      ...ids.flatMap((id) => sideFiles.get(id) ?? []).map(ownFile),
      { kind: 'lines', path: historyOf(folder), where: { session_id: ids }, orderBy: 'ts' },
      { kind: 'lines', path: nameIndexOf(folder), where: { id: ids }, orderBy: 'updated_at' },
      ...rowParts(databases, rollouts),
    ];
    return { main, parts, subagents: ids.slice(1) };
  };
}

export async function sideFilesByThread(store: string): Promise<Map<string | undefined, string[]>> {
  const files = await Promise.all(
    SIDE_FOLDERS.map(async (folder) =>
      (await namesIn(path.join(store, folder))).map((name) => path.join(store, folder, name)),
    ),
  );
  return groupBy(files.flat(), (file) => path.basename(file).split('.')[0]);
}

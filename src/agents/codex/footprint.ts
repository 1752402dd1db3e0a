import path from 'node:path';
import type { Part } from '../../model/part';
import { groupBy, unique } from '../../system/collections';
import { requireSqlite } from '../../system/sqlite/database';
import type { Batch, FootprintFinder } from '../kit/description';
import { familyFinder, ownFile } from '../kit/footprints';
import { findDatabases, isKnown, rowParts } from './databases';
import { desktopRows, desktopStateFinder, findDesktopDatabases } from './desktop';
import { importResultFinder, ledgerPart } from './imports';
import type { CodexSession } from './list';
import { Pastes } from './pastes';
import { historyOf, nameIndexOf } from './places';
import { keptPasteNames } from './prompts';
import { unseenForkFinder } from './unseen-forks';
import { visibleEntries } from './visible';

/** Their entries are named `<id>` or `<id>.<more>`. */
const SIDE_FOLDERS = ['shell_snapshots', 'tui-thread-reference-capabilities', 'generated_images'];

export async function footprints(
  batch: Batch<CodexSession>,
): Promise<FootprintFinder<CodexSession>> {
  const { store, targets, live, areGone } = batch;
  const { folder } = store;
  const databases = await findDatabases(store);
  if (databases.some(isKnown)) requireSqlite();
  const familyOf = familyFinder(batch);
  const targetIds = new Set(targets.flatMap(familyOf).map(({ sessionId }) => sessionId));
  const sideFiles = await sideFilesByThread(folder);
  const desktop = await findDesktopDatabases(folder);
  const inDesktopState = await desktopStateFinder(folder);
  const importResults = importResultFinder(databases);
  const pastes = await Pastes.find(folder, unique(live.map((each) => each.store.folder)));
  const stays = stayTest(batch);
  const unseenFork = areGone
    ? undefined
    : await unseenForkFinder(batch, ({ sessionId }) => targetIds.has(sessionId));

  return async (session) => {
    const family = familyOf(session);
    const ids = family.map(({ sessionId }) => sessionId);
    const rollouts = family.flatMap(({ segments }) => segments);
    const files = areGone ? [] : rollouts.map((rollout) => rollout.path);
    const pasted = await (areGone && pastes.exist ? keptPasteNames(session) : pastes.sentIn(files));
    const [main, ...others] = files.map(ownFile);
    const parts: Part[] = [
      ...others,
      ...ids.flatMap((id) => sideFiles.get(id) ?? []).map(ownFile),
      ...(await pastes.parts([...pasted, ...ids], stays)),
      { kind: 'lines', path: historyOf(folder), where: { session_id: ids }, orderBy: 'ts' },
      { kind: 'lines', path: nameIndexOf(folder), where: { id: ids }, orderBy: 'updated_at' },
      ledgerPart(folder, ids),
      ...rowParts(databases, rollouts),
      ...importResults(ids),
      ...desktopRows(desktop, ids),
    ];
    const refusal = unseenFork?.(rollouts);
    return { main, parts, subagents: ids.slice(1), left: inDesktopState(ids), refusal };
  };
}

/** As `batch.stays`, by a thread's id. A subagent leaves with its parent. */
function stayTest(batch: Batch<CodexSession>): (threadId: string) => boolean {
  const familyOf = familyFinder(batch);
  const takers = groupBy(
    batch.targets.flatMap((target) => familyOf(target).map((member) => ({ target, member }))),
    ({ member }) => member.sessionId,
  );
  const elsewhere = new Set(
    batch.live.filter(({ store }) => store !== batch.store).map(({ sessionId }) => sessionId),
  );
  return (id) =>
    elsewhere.has(id) || (takers.get(id) ?? []).every(({ target }) => batch.stays(target));
}

export async function sideFilesByThread(store: string): Promise<Map<string | undefined, string[]>> {
  const files = await Promise.all(
    SIDE_FOLDERS.map(async (folder) =>
      (await visibleEntries(path.join(store, folder))).map(({ name }) =>
        path.join(store, folder, name),
      ),
    ),
  );
  return groupBy(files.flat(), (file) => path.basename(file).split('.')[0]);
}

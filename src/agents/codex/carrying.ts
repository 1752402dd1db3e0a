import path from 'node:path';
import type { Adaptation, Carried, Carrying, Landing } from '../../model/moving';
import type { Part } from '../../model/part';
import type { TrashedSession } from '../../model/session';
import { groupBy, once } from '../../system/collections';
import { textAt } from '../../system/json';
import { projectName } from '../../system/paths';
import { isPacked } from '../../system/zstd';
import { ownFile } from '../kit/footprints';
import { firstLineOf, pathAt, placeAmong, type Replacement } from '../kit/moving';
import { findDatabases, kindOfDatabase, rowParts, type DatabaseFile } from './databases';
import { historyOf, nameIndexOf, storeOfRollout, type CodexStore } from './places';
import { rolloutSteps } from './relinking';
import { inOrder, rolloutAt } from './rollout-files';

const ROLLOUT_FOLDER = /^(?:archived_)?sessions\/(?:\d+\/){0,3}[^/]+$/;
/** A queued prompt or a job would be run unasked, and a memory would enter other threads. */
const NEVER_CARRIED = /^(?:queued_|stage1_outputs$|jobs$|rollout_migration_)/;

export function carrying([main]: readonly [CodexStore, ...CodexStore[]]): Carrying {
  return {
    placeOf(file, location) {
      const kind = kindOfDatabase(file);
      return kind ? `database/${kind}` : placeAmong([['store', storeOfRollout(location)]], file);
    },
    landings() {
      const databases = once(() => findDatabases(main));
      return async (carried, project) => landingOf(main, await databases(), carried, project);
    },
  };
}

/** A shell snapshot is not here: it holds the environment's keys, and Codex runs it. */
function landingOf(
  { folder }: CodexStore,
  databases: readonly DatabaseFile[],
  { sessionId, subagents, cwd, places }: Carried,
  project: string | null,
): Landing {
  const ids = [sessionId, ...subagents];
  const inStore = (place: string, passes: (within: string) => boolean): string | undefined =>
    pathAt(place, ['store', folder], passes);
  const isRollout = (within: string): boolean =>
    ROLLOUT_FOLDER.test(within) && ids.includes(rolloutAt(within)?.threadId ?? '');
  const rollouts = places.flatMap((place) => rolloutAt(inStore(place, isRollout) ?? '') ?? []);

  const rowsOf = (kind: string): Part | undefined => {
    const absent = { kind, path: path.join(folder, `${kind}.sqlite`) };
    const [part] = rowParts([databases.find((each) => each.kind === kind) ?? absent], rollouts);
    const tables = part?.tables.filter(({ table }) => !NEVER_CARRIED.test(table)) ?? [];
    return part && tables.length > 0 ? { ...part, tables } : undefined;
  };
  return {
    partAt(place) {
      if (place.startsWith('database/')) return rowsOf(place.slice('database/'.length));
      if (place === 'store/history.jsonl')
        return {
          kind: 'lines',
          path: historyOf(folder),
          where: { session_id: ids },
          orderBy: 'ts',
        };
      if (place === 'store/session_index.jsonl')
        return {
          kind: 'lines',
          path: nameIndexOf(folder),
          where: { id: ids },
          orderBy: 'updated_at',
        };
      const own =
        inStore(place, isRollout) ??
        inStore(place, (within) => ids.some((id) => within === `generated_images/${id}`));
      if (own) return ownFile(own);
      const paste = inStore(place, (within) => /^attachments\/[\w-]+$/.test(within));
      return paste === undefined ? undefined : { ...ownFile(paste), yielding: true };
    },
    adapt: (session) => adapt(session, project === cwd ? null : project),
  };
}

async function adapt(session: TrashedSession, project: string | null): Promise<Adaptation> {
  const rollouts = inOrder(session.ownFiles.flatMap((file) => rolloutAt(file) ?? []));
  if (rolloutAt(session.location)?.threadId !== session.sessionId)
    throw new Error('it has no rollout');
  const steps: Replacement[] = [];
  const byThread = groupBy(rollouts, ({ threadId }) => threadId);
  for (const [id, own] of byThread) {
    const files = own.map((each) => session.locate(each.path) ?? '');
    for (const [index, file] of files.entries()) {
      // Codex files a rollout under the id in its first line.
      const { record } = await firstLineOf(file, isPacked(own[index]?.path ?? ''));
      if ((textAt(record, 'payload', 'id') ?? textAt(record, 'id') ?? id) !== id)
        throw new Error("it holds another thread's rollout");
    }
    if (project !== null && !own.some((each) => isPacked(each.path)))
      steps.push(...(await rolloutSteps(files, project)));
  }
  return {
    steps,
    row(table, row) {
      if (table !== 'threads') return row;
      // The row has the plain name of a rollout that is compressed.
      const own = (byThread.get(String(row.id)) ?? []).map((each) =>
        each.path.replace(/\.zst$/, ''),
      );
      const named = own.find(
        (file) => path.basename(file) === projectName(String(row.rollout_path)),
      );
      if (own.length === 0) return undefined;
      const ofThisMachine = {
        project_id: null,
        ...(!row.is_pinned && { thread_section_id: null }),
      };
      return {
        ...row,
        ...ofThisMachine,
        cwd: project ?? row.cwd,
        rollout_path: named ?? own.at(-1),
      };
    },
  };
}

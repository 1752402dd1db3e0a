import path from 'node:path';
import type { Survivors, TrashedSession } from '../../core/agent';
import type { Remaining } from '../../core/results';
import { groupBy } from '../../system/collections';
import { entryAt, exists, filesIn } from '../../system/files';
import type { CodexSession } from './list';
import { idsInFile } from './mentions';
import type { Store } from './places';
import { readRollout } from './rollout';

// What holds a purged thread's text, or may, and is not ours to change.

const MEMORY = 'Codex may have merged what it learned in this session into its memories.';
const DESKTOP = 'The desktop app lists the session here, and may keep its title.';

/** Finds the memory notes and the desktop app's files that name threads of a batch. */
export async function mentionFinder(
  { root }: Store,
  batch: ReadonlySet<string>,
): Promise<(ids: readonly string[]) => Remaining[]> {
  const memories = path.join(root, 'memories');
  const notes = [
    ...(await filesIn(memories)),
    ...(await filesIn(path.join(memories, 'rollout_summaries'))),
  ];
  const desktop = [
    ...(await filesIn(path.join(root, 'sqlite'))),
    ...(await filesIn(root)).filter((file) =>
      path.basename(file).startsWith('.codex-global-state'),
    ),
  ];
  const mentions: { id: string; place: Remaining }[] = [];
  for (const [files, why] of [
    [notes, MEMORY],
    [desktop, DESKTOP],
  ] as const) {
    for (const file of files) {
      for (const id of await idsInFile(file, batch))
        mentions.push({ id, place: { path: file, why } });
    }
  }
  const byId = groupBy(mentions, ({ id }) => id);
  return (ids) => ids.flatMap((id) => byId.get(id) ?? []).map(({ place }) => place);
}

/** Merged memories need not name their sources, but a thread that fed them has a summary row. */
export async function mergedMemories(
  { root }: Store,
  session: TrashedSession,
): Promise<Remaining[]> {
  const memories = path.join(root, 'memories');
  if (!(await exists(memories))) return [];
  for (const part of session.parts) {
    if (part.kind !== 'rows' || !part.tables.some(({ table }) => table === 'stage1_outputs'))
      continue;
    for await (const _row of session.savedRows(part.path, 'stage1_outputs'))
      return [{ path: memories, why: MEMORY }];
  }
  return [];
}

/** A subagent's task and answer stand in its parent too. Finds the one of the two that survives. */
export async function kinFinder(
  survivors: Survivors<CodexSession>,
): Promise<(session: TrashedSession) => Promise<Remaining[]>> {
  const places = new Map(survivors.live.map(({ sessionId, location }) => [sessionId, location]));
  const strays: { parentId: string | undefined; id: string; place: string }[] = [];
  for (const other of await survivors.trashed()) {
    const place = other.locate(other.location);
    if (!place) continue;
    for (const id of [other.sessionId, ...other.subagents]) places.set(id, places.get(id) ?? place);
    strays.push({ parentId: await parentOf(other), id: other.sessionId, place });
  }
  const straysOf = groupBy(strays, ({ parentId }) => parentId);
  return async (session) => {
    const remaining = [session.sessionId, ...session.subagents]
      .flatMap((id) => straysOf.get(id) ?? [])
      .map(({ id, place }) => ({
        path: place,
        why: `Its subagent ${id} was deleted on its own. Purge that from the trash too.`,
      }));
    const parentId = await parentOf(session);
    const parent = parentId && places.get(parentId);
    const why = `Its parent ${parentId} holds the task that it was given, and its answer.`;
    return parent ? [...remaining, { path: parent, why }] : remaining;
  };
}

async function parentOf(session: TrashedSession): Promise<string | undefined> {
  const file = session.locate(session.location);
  const stats = file === undefined ? undefined : await entryAt(file).catch(() => undefined);
  if (!file || !stats?.isFile()) return undefined;
  return (await readRollout(file, stats.size).catch(() => undefined))?.parentId;
}

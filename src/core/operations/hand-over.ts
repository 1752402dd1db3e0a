import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessMissing } from '../../system/errors';
import { draftOf, entryAt, exists, makeFolder, removeFile } from '../../system/files';
import { readCatalog } from '../catalog';
import type { LiveEntry } from '../entry';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { exclusively } from '../exclusive';
import { failedWith } from '../outcomes';
import type { Placed } from '../parts/kind';
import type { Outcome } from '../results';
import { awaitedHere, thisOwner } from '../steps/awaiting';
import { prepareDeletions, type Deletion } from '../steps/deletion';
import { beginDeletion, completeDeletions, rollBack } from '../steps/move-to-trash';
import { holdersOf } from '../steps/stop';
import { Destination } from '../trash/destination';

const RELINK_MS = 25;

/** What to ask the editor for, if only the window that we run in holds this session. */
export function resourceOf(entry: LiveEntry): string | undefined {
  const holders = holdersOf(entry);
  return holders.every(({ handOver }) => handOver) ? holders[0]?.handOver?.resource : undefined;
}

/**
 * Deletes a session that the editor has loaded, through the editor's own command, which asks and then
 * removes the file. A link made beforehand keeps it, with whatever is still written to it.
 * Returns no outcome if the editor kept the session.
 */
export async function deleteThroughEditor(
  context: Context,
  entry: LiveEntry,
  controls: Controls,
): Promise<Outcome[]> {
  const change = { subjects: [entry.session], failure: 'session/delete-failed' } as const;
  let deletion: Deletion | undefined;
  try {
    const refusals = await exclusively(
      context,
      { ...change, signal: controls.signal },
      async () => {
        const catalog = await readCatalog(context, [entry.agent.id]);
        const prepared = await prepareDeletions(
          context,
          new Destination(context, 'nearby'),
          [entry],
          catalog,
        );
        deletion = prepared.deletions[0];
        return deletion ? linkIntoTrash(context, deletion) : prepared.refusals;
      },
    );
    const linked = deletion;
    if (!linked || refusals.length > 0) return refusals;

    const releasing = controls.editor?.('release', resourceOf(entry) ?? '') ?? Promise.resolve();
    const trouble = await keepLinked(guardedFiles(linked), releasing);
    return await exclusively(context, change, async () => {
      if (!(await exists(mainFile(linked))))
        return completeDeletions(context, [linked], { objection: () => undefined });
      // The store's copy is the newer one, if the two differ.
      for (const { part, slot } of guardedFiles(linked))
        if (await exists(part.path)) await removeFile(slot);
      await rollBack(context, [linked]);
      return trouble ? [failedWith(entry.session, trouble.error, 'session/delete-failed')] : [];
    });
  } finally {
    awaitedHere.delete(deletion?.tombstone.deletionId ?? '');
  }
}

function mainFile({ items, entry }: Deletion): string {
  return items[0]?.part.path ?? entry.stored.location;
}

/** What the editor's command removes: the main file and its siblings. */
function guardedFiles(deletion: Deletion): Placed[] {
  const folder = path.dirname(mainFile(deletion));
  return deletion.items.filter(
    ({ part }) => part.kind === 'owned' && path.dirname(part.path) === folder,
  );
}

async function linkIntoTrash(context: Context, deletion: Deletion): Promise<Outcome[]> {
  try {
    awaitedHere.add(deletion.tombstone.deletionId);
    await beginDeletion(context, {
      ...deletion,
      tombstone: { ...deletion.tombstone, awaiting: await thisOwner(context) },
    });
    for (const { part, slot } of guardedFiles(deletion)) {
      await makeFolder(path.dirname(slot));
      await fs.link(part.path, slot);
    }
    return [];
  } catch (error) {
    await rollBack(context, [deletion]);
    return [failedWith(deletion.entry.session, error, 'session/delete-failed')];
  }
}

/** Until the editor is done, follows a file that it replaces with a rewritten one. */
async function keepLinked(
  files: readonly Placed[],
  releasing: Promise<void>,
): Promise<{ error: unknown } | undefined> {
  const ended = releasing.then(
    () => ({ trouble: undefined }),
    (error: unknown) => ({ trouble: { error } }),
  );
  for (;;) {
    const end = await Promise.race([ended, sleep(RELINK_MS)]);
    if (end) return end.trouble;
    // A failed attempt leaves the last link, and the next one tries again.
    for (const file of files) await relink(file).catch(() => undefined);
  }
}

async function relink({ part, slot }: Placed): Promise<void> {
  const [live, kept] = [await entryAt(part.path), await entryAt(slot)];
  if (!live || live.ino === kept?.ino) return;
  await removeFile(draftOf(slot));
  await unlessMissing(fs.link(part.path, draftOf(slot)).then(() => fs.rename(draftOf(slot), slot)));
}

/** Has the editor load the restored sessions that are its own, so that it lists them again. */
export async function reopenInEditor(
  context: Context,
  outcomes: readonly Outcome[],
  { editor }: Controls,
): Promise<void> {
  const restored = outcomes.filter(({ outcome }) => outcome === 'restored');
  if (!editor || restored.length === 0) return;
  const ids = new Set(restored.map(({ sessionId }) => sessionId));
  const { live } = await readCatalog(
    context,
    restored.flatMap(({ agent }) => agent ?? []),
  );
  for (const entry of live) {
    const resource = ids.has(entry.session.sessionId) ? resourceOf(entry) : undefined;
    if (resource !== undefined) await editor('reopen', resource).catch(() => undefined);
  }
}

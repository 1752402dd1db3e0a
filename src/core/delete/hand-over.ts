import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome } from '../../model/result';
import { unlessMissing } from '../../system/errors';
import { draftOf, entryAt, exists, makeFolder, removeFile } from '../../system/files';
import { fs } from '../../system/fs';
import { resourceOf } from '../catalog/activity';
import { readCatalog } from '../catalog/catalog';
import type { LiveEntry } from '../catalog/entry';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { exclusively } from '../exclusive';
import { failedWith } from '../outcomes';
import type { Placed } from '../parts/kind';
import { isOwnFile } from '../parts/traits';
import { Destination } from '../trash/destination';
import { awaitedHere, thisOwner } from './awaiting-editor';
import { beginDeletion, completeDeletions, rollBack } from './move-to-trash';
import { prepareDeletions, type Deletion } from './prepare';

const RELINK_MS = 25;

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
      for (const { part, savedAt } of guardedFiles(linked))
        if (await exists(part.path)) await removeFile(savedAt);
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
  return deletion.items.filter(({ part }) => isOwnFile(part) && path.dirname(part.path) === folder);
}

async function linkIntoTrash(context: Context, deletion: Deletion): Promise<Outcome[]> {
  try {
    awaitedHere.add(deletion.tombstone.deletionId);
    await beginDeletion(context, {
      ...deletion,
      tombstone: { ...deletion.tombstone, awaiting: await thisOwner(context) },
    });
    for (const { part, savedAt } of guardedFiles(deletion)) {
      await makeFolder(path.dirname(savedAt));
      await fs.link(part.path, savedAt);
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

async function relink({ part, savedAt }: Placed): Promise<void> {
  const [live, kept] = [await entryAt(part.path), await entryAt(savedAt)];
  if (!live || live.ino === kept?.ino) return;
  await removeFile(draftOf(savedAt));
  await unlessMissing(
    fs.link(part.path, draftOf(savedAt)).then(() => fs.rename(draftOf(savedAt), savedAt)),
  );
}

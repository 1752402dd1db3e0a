import type { Part } from '../../model/part';
import type { Remaining } from '../../model/result';
import { groupBy, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { entryAt, exists } from '../../system/files';
import { JsonDocument } from '../../system/json-document';
import { LONGEST_LINE, readChunks, recordOf, splitLines } from '../../system/lines';
import { realPathOrSame } from '../../system/paths';
import { formatBytes } from '../../system/text';
import { walk } from '../../system/trees';
import { wordFinder, wordsIn } from '../../system/words';
import type { Placed } from './kind';
import { isOwnFile, replacesFile } from './traits';

// What a purge of some parts leaves where they were, or under another name.

const DAMAGED = 'A damaged record in it names the session, and was left as it is.';
const TOO_LONG = `A line in it names the session, but is too long to be rewritten (over ${formatBytes(LONGEST_LINE)}).`;
export const LINKED = 'It had another hard link, which still has the old text.';
/** Enough of a long line's last piece for an id that two pieces share. */
const OVERLAP = 1024;

export interface Purging {
  sessionId: string;
  /** The parts that its delete took. */
  items: readonly Placed[];
  /** What the purge removes besides. */
  removals: readonly Part[];
  /** From its manifest. */
  hardLinked?: readonly string[];
}

/** The shared files among these parts that have a second hard link, which a rewrite leaves as it was. */
export async function hardLinkedAmong(parts: readonly Part[]): Promise<string[]> {
  const linked: string[] = [];
  for (const file of unique(parts.filter(replacesFile).map((part) => part.path)))
    if (((await entryAt(realPathOrSame(file)))?.nlink ?? 0) > 1) linked.push(file);
  return linked;
}

/** Reads each shared file once for the whole batch. */
export async function findRemaining<P extends Purging>(
  batch: readonly P[],
): Promise<Map<P, Remaining[]>> {
  const found = new Map(batch.map((session): [P, Remaining[]] => [session, []]));
  const name = (session: P, path: string, why: string): void =>
    void found.get(session)?.push({ path, why });

  const claims = batch.flatMap((session) =>
    [...session.items.map(({ part }) => part), ...session.removals]
      .filter(replacesFile)
      .map((part) => ({ session, part })),
  );
  for (const [file, own] of groupBy(claims, ({ part }) => part.path)) {
    const sessions = unique(own.map(({ session }) => session));
    const ids = sessions.map(({ sessionId }) => sessionId);
    // A file that cannot be read cannot be rewritten either, and that failure is named.
    const kept = await keptIn((own[0] as (typeof own)[0]).part, ids).catch(() => []);
    for (const session of sessions)
      for (const [id, why] of kept) if (id === session.sessionId) name(session, file, why);
  }

  const linksInBatch = new Map<string, number>();
  const linked: { session: P; path: string; inode: string; nlink: number }[] = [];
  for (const session of batch) {
    // The person confirmed what is in the trash, not what has appeared in its place since.
    const removed = new Set(
      session.removals.flatMap((part) => (part.kind === 'leftover' ? part.path : [])),
    );
    for (const { part, savedAt } of session.items) {
      try {
        if (session.hardLinked?.includes(part.path) && (await exists(savedAt)))
          name(session, part.path, LINKED);
        if (!isOwnFile(part)) continue;
        if (!removed.has(part.path) && (await exists(part.path)))
          name(session, part.path, 'It was written again after the session was deleted.');
        for await (const { stats } of walk(savedAt)) {
          if (!stats.isFile() || stats.nlink < 2 || stats.size === 0) continue;
          const inode = `${stats.dev} ${stats.ino}`;
          linksInBatch.set(inode, (linksInBatch.get(inode) ?? 0) + 1);
          linked.push({ session, path: part.path, inode, nlink: stats.nlink });
        }
      } catch (error) {
        name(session, part.path, `It could not be looked at: ${messageOf(error)}`);
      }
    }
  }
  for (const { session, path, inode, nlink } of linked)
    if (nlink > (linksInBatch.get(inode) ?? 0)) name(session, path, LINKED);
  return found;
}

/** The ids whose text outlasts a rewrite of a shared file, each with the reason. */
async function keptIn(part: Part, ids: readonly string[]): Promise<[id: string, why: string][]> {
  const isLinked = (await hardLinkedAmong([part])).length > 0;
  const linked = isLinked ? [...(await wordsIn(realPathOrSame(part.path), ids))] : [];
  const kept = linked.map((id): [string, string] => [id, LINKED]);
  const idsIn = wordFinder(ids);
  if (part.kind !== 'lines') {
    const document = await JsonDocument.read(part.path);
    if (document && !document.readable)
      for (const id of idsIn(document.bytes)) kept.push([id, DAMAGED]);
    return kept;
  }
  // The delete has taken its lines, so most often no line needs a look.
  if ((await wordsIn(realPathOrSame(part.path), unique(ids))).size === 0) return kept;
  let carried: Buffer = Buffer.alloc(0);
  for await (const lines of splitLines(readChunks(part.path))) {
    for (const line of lines) {
      const { bytes, oversized } = line;
      const named = idsIn(oversized ? Buffer.concat([carried, bytes]) : bytes);
      carried = bytes.subarray(oversized ? -OVERLAP : bytes.length);
      if (named.length > 0 && !recordOf(line))
        for (const id of named) kept.push([id, oversized ? TOO_LONG : DAMAGED]);
    }
  }
  return kept;
}

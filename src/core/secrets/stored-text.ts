import path from 'node:path';
import type { Part } from '../../model/part';
import { readGunzipped } from '../../system/gzip';
import type { OutsideReader } from '../../system/outside-reader';
import { isLog } from '../../system/paths';
import type { ScanScout } from '../../system/scout';
import { siftBlocks } from '../../system/sift';
import { filesBelow } from '../../system/trees';
import type { Entry } from '../catalog/entry';
import type { Context } from '../context';
import { isOwnFile, ownFilesInStore, sharedFilesAmong } from '../parts/traits';
import { siftMessages } from '../read/messages';
import { Payload } from '../trash/payload';
import { copyNameOf } from '../trash/safety-copies';

const IMAGE = /\.(?:png|jpe?g|gif|webp)$/i;

/** Any file but a transcript may be a database, which only another process may open. */
export function blocksOf(file: string, reader: OutsideReader): AsyncGenerator<Buffer> {
  return siftBlocks(file, undefined, isLog(file) ? undefined : reader);
}

export function blocksOfPacked(file: string): AsyncGenerator<Buffer> {
  return siftBlocks(file, undefined, { chunks: readGunzipped });
}

/**
 * Every byte of a session's files, since keys also stand in pastes, backups and records that nobody
 * shows. Each block is valid only until the next is asked for. Of a file that the scout has read, it gives the candidates.
 */
export async function* storedTextOf(
  context: Context,
  reader: OutsideReader,
  entry: Entry,
  {
    parts = [],
    lines = [],
    scout,
  }: { parts?: readonly Part[]; lines?: readonly string[]; scout?: ScanScout },
): AsyncGenerator<Buffer | { candidates: string }> {
  // A title that was cut ends in the start of a key, which would pass for a second one.
  yield Buffer.from([entry.session.title.replace(/\S*(?:…|\.\.\.)”?$/, ''), ...lines].join('\n'));
  if (entry.tombstone) await new Payload(entry.tombstone).assertReachable(context.env);
  const places = entry.tombstone
    ? [entry.tombstone.payload]
    : [...ownFilesInStore(parts), ...sharedFilesAmong(parts)];
  for (const place of places) {
    for await (const file of filesBelow(place)) {
      const candidates = scout?.candidatesOf(file);
      if (candidates !== undefined) yield { candidates };
      else if (!IMAGE.test(file)) yield* blocksOf(file, reader);
    }
  }
  if (entry.tombstone || entry.leftovers) return;
  if (entry.session.protected) yield* onlyInCopy(context, copyNameOf(entry.session));
  if (isOwnFile(parts[0])) return;
  for await (const { text } of siftMessages(context, entry)) yield Buffer.from(text);
}

/** The files that a sweep has taken from the store, and that the safety copy still has. */
async function* onlyInCopy({ copies }: Context, name: string): AsyncGenerator<Buffer> {
  for (const { entries } of copies.read(name)?.contents ?? []) {
    for (const { file, isGone } of entries)
      if (file && isGone) yield* blocksOfPacked(path.join(copies.folderOf(name), file.packed));
  }
}

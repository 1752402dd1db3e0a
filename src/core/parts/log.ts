import type { PartOf } from '../../model/part';
import { unlessMissing } from '../../system/errors';
import { fs } from '../../system/fs';
import { chunksOf, lineDigest, NEWLINE, splitLines } from '../../system/lines';
import { wordFinder } from '../../system/words';
import type { PartKind } from './kind';

/** Overwrites lines with spaces, in place: a logger keeps its file open, and would lose a new one. */
export const log: PartKind<PartOf<'log'>> = {
  action: 'its lines are blanked at the purge',
  payloadFolder: 'records',
  opensPath: true,

  async scrub(path, parts) {
    const wordsOf = wordFinder(parts.flatMap((part) => part.holding ?? []));
    const digests = new Set(parts.flatMap((part) => part.digests ?? []));
    await using handle = await unlessMissing(fs.open(path, 'r+'));
    if (!handle) return;
    let position = 0;
    for await (const lines of splitLines(chunksOf(handle))) {
      for (const { bytes } of lines) {
        if (wordsOf(bytes).length > 0 || (digests.size > 0 && digests.has(lineDigest(bytes)))) {
          const length = bytes.length - (bytes.at(-1) === NEWLINE ? 1 : 0);
          await handle.write(Buffer.alloc(length, ' '), 0, length, position);
        }
        position += bytes.length;
      }
    }
    await handle.sync();
  },
};

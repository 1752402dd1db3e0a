import fs from 'node:fs/promises';
import { unlessMissing } from '../../system/errors';
import { sha256 } from '../../system/files';
import { chunksOf, NEWLINE, splitLines, wordFinder } from '../../system/lines';
import type { PartKind } from './kind';
import type { PartOf } from './schema';

/** The digest under which a `log` part names a line, with or without its line ending. */
export function lineDigest(line: Buffer): string {
  return sha256(line.toString('latin1').trimEnd());
}

/** Overwrites lines with spaces, in place: a logger keeps its file open, and would lose a new one. */
export const log: PartKind<PartOf<'log'>> = {
  action: 'its lines are blanked at the purge',
  shelf: 'records',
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

import * as z from 'zod/mini';
import { groupBy } from '../../system/collections';
import { sha256 } from '../../system/files';
import { placeholderOf } from '../../system/secrets/looks';
import type { TextVisitor } from '../parts/overwrite/visitor';

// A patch says which bytes of a record to overwrite, and knows the record by its digest. So the
// journal holds no value, and a patch finds its record wherever that has moved.

const stretchSchema = z.object({
  start: z.number(),
  end: z.number(),
  /** JSON that takes the place of a signed block, before spaces. Without it, the placeholder does. */
  text: z.optional(z.string()),
});

export const patchSchema = z.object({
  length: z.number(),
  digest: z.string(),
  /** Of the result, if half of the change would leave invalid JSON: a power cut can tear a write. */
  digestAfter: z.optional(z.string()),
  stretches: z.array(stretchSchema),
});

export type Stretch = z.infer<typeof stretchSchema>;
export type Patch = z.infer<typeof patchSchema>;

function patched(record: Buffer, stretches: readonly Stretch[]): Buffer {
  const bytes = Buffer.from(record);
  for (const { start, end } of stretches.filter(({ text }) => text === undefined)) {
    // The zeros of UTF-16 stay.
    const own = bytes.subarray(start, end);
    const placeholder = placeholderOf(own.filter(Boolean).length);
    for (let at = 0, used = 0; at < own.length; at++)
      if (own[at] !== 0) own[at] = placeholder.charCodeAt(used++);
  }
  // An outer block goes last, over whatever was in it.
  for (const { start, end, text } of stretches.toSorted(
    (one, other) => one.end - one.start - (other.end - other.start),
  )) {
    if (text !== undefined) bytes.fill(' ', start, end).write(text, start);
  }
  return bytes;
}

export function patchOf(record: Buffer, stretches: Stretch[]): Patch {
  const changesShape = stretches.some(({ text }) => text !== undefined);
  const digestAfter = changesShape ? sha256(patched(record, stretches)) : undefined;
  return { length: record.length, digest: sha256(record), digestAfter, stretches };
}

export function patcher(patches: readonly Patch[]): TextVisitor {
  const byLength = groupBy(patches, ({ length }) => length);
  return {
    writes: true,
    mayChange: ({ length }) => byLength.has(length),
    change(_place, record) {
      const digest = sha256(record);
      const fits = ({ digest: before, digestAfter, stretches }: Patch): boolean =>
        digest === before ||
        (digestAfter !== undefined &&
          digest !== digestAfter &&
          sha256(patched(record, stretches)) === digestAfter);
      const patch = byLength.get(record.length)?.find(fits);
      return patch && patched(record, patch.stretches);
    },
  };
}

import { lineDigest, readChunks, splitLines } from '../../system/lines';
import type { Purged } from '../kit/description';
import { UUID, uuidsIn } from '../kit/ids';
import { assertVisible } from '../kit/side-places';

// eslint-disable-next-line no-control-regex -- some releases colour the time
const ENTRY_START = /^(?:\u001b\[\d+m)?\d{4}-\d\d-\d\dT[\d:.]+Z/;
const THREAD_FIELD = new RegExp(`thread_id=(${UUID})`);
const BLANKED_START = /^ {80,}\n?$/;

/**
 * Reads `codex-tui.log` once for a batch. An entry names its thread in its first line, and a patch
 * continues over lines that name none. Those are picked by digest, unless another entry has the same.
 */
export async function textLogLines(file: string, purged: readonly Purged[]): Promise<void> {
  await assertVisible(file);
  const batch = new Set(purged.flatMap(({ ids }) => ids));
  const digestsOf = new Map<string, Set<string>>();
  const foreign = new Set<string>();
  // Where the present entry's digests go: nowhere, if it is the rest of one that was purged.
  let collected: Set<string> | undefined;
  for await (const lines of splitLines(readChunks(file))) {
    for (const { bytes } of lines) {
      const text = bytes.toString('latin1');
      if (ENTRY_START.test(text)) {
        const field = THREAD_FIELD.exec(text)?.[1];
        const owner = (field ? [field] : uuidsIn(text)).find((id) => batch.has(id));
        collected = owner ? (digestsOf.get(owner) ?? new Set()) : foreign;
        if (owner) digestsOf.set(owner, collected);
        if (owner && !field) collected.add(lineDigest(bytes));
      } else if (BLANKED_START.test(text)) collected = undefined;
      else if (text.trim() !== '') collected?.add(lineDigest(bytes));
    }
  }
  for (const session of purged) {
    const logged = session.ids.filter((id) => digestsOf.has(id));
    if (logged.length === 0) continue;
    const all = logged.flatMap((id) => [...(digestsOf.get(id) ?? [])]);
    const digests = all.filter((digest) => !foreign.has(digest));
    const holding = logged.map((id) => `thread_id=${id}`);
    session.remove({ kind: 'log', path: file, holding, digests });
    if (digests.length < all.length)
      session.leave(file, 'Lines that another session logged too were kept.');
  }
}

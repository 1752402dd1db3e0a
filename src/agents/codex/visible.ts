import type { Dirent } from 'node:fs';
import { entriesOf } from '../../system/files';
import { textAt, type JsonObject } from '../../system/json';
import { readChunks, recordOf, splitLines } from '../../system/lines';
import { uuidsIn } from '../kit/ids';
import { assertVisible } from '../kit/side-places';

// Reads whose silence is taken as proof, and which therefore throw where others give nothing.

export async function visibleEntries(folder: string): Promise<Dirent[]> {
  await assertVisible(folder);
  return entriesOf(folder);
}

/**
 * The lines of a shared JSONL file, each with its thread's id. A damaged line has no record, and counts
 * for the ids in it. One that has none could be any thread's, so it throws.
 */
export async function* linesByThread(
  file: string,
  idField: string,
): AsyncGenerator<{ id: string; record?: JsonObject }> {
  await assertVisible(file);
  for await (const lines of splitLines(readChunks(file))) {
    for (const line of lines) {
      const record = recordOf(line);
      const id = textAt(record, idField);
      if (id) {
        yield { id, record };
        continue;
      }
      const text = line.bytes.toString('latin1');
      const ids = uuidsIn(text);
      if (ids.length === 0 && text.trim() !== '')
        throw new Error(`${file} has a damaged line that may be any session's`);
      for (const each of ids) yield { id: each };
    }
  }
}

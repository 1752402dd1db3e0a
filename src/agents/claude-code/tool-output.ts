import path from 'node:path';
import { entriesOf, entryAt, namesIn } from '../../system/files';
import { readChunks } from '../../system/lines';
import { isBelow } from '../../system/paths';
import { UUID } from '../kit/ids';
import { isThere } from '../kit/side-places';

// Long tool output lies in `<id>/tool-results`, and a shell's in the temp folder's `<id>/tasks`.
// A fork copies its source's messages, and with them the paths of these files.

export const OUTPUT_FOLDERS = ['tool-results', 'tasks'];
const POINTER = new RegExp(
  String.raw`(${UUID})[\\/]+(${OUTPUT_FOLDERS.join('|')})[\\/]+([\w.-]*[\w-])`,
  'g',
);
const NOTICE =
  /^(?:<persisted-output>\s*)?.{0,200}?[Oo]utput (?:(?:has been )?saved|is being written) to:? (.+)/;
const LONGEST_POINTER = 512;

/** Names an output whichever way its store is reached. `undefined` for any other path. */
export function outputKey(file: string): string | undefined {
  const key = file.split(path.sep).slice(-3).join('/');
  return key.match(POINTER)?.[0] === key ? key : undefined;
}

/** The outputs in those of a session's paths that are its folders. A link to a subagent is none. */
export async function outputsIn(sessionId: string, paths: readonly string[]): Promise<string[]> {
  const outputs: string[] = [];
  for (const side of paths.filter((each) => path.basename(each) === sessionId)) {
    for (const folder of OUTPUT_FOLDERS.map((name) => path.join(side, name))) {
      if (!(await entryAt(side))?.isDirectory() || !(await entryAt(folder))?.isDirectory())
        continue;
      for (const entry of await entriesOf(folder))
        if (!entry.isSymbolicLink()) outputs.push(path.join(folder, entry.name));
    }
  }
  return outputs;
}

/** The key of the output that a result stands for. A path that a tool merely printed is none. */
export function outputNoticedIn(result: string): string | undefined {
  const place = NOTICE.exec(result.slice(0, 2 * LONGEST_POINTER))?.[1];
  return place?.match(POINTER)?.[0].replace(/[\\/]+/g, '/');
}

/** The keys of the outputs that a transcript points at. Throws if it cannot be read. */
export async function pointersIn(transcript: string): Promise<Set<string>> {
  const keys = new Set<string>();
  if (!(await isThere(transcript))) return keys;
  let carried = '';
  for await (const chunk of readChunks(transcript)) {
    const text = carried + chunk.toString('latin1');
    // Most chunks have none, and a search for a word is much faster than one for the pattern.
    for (const folder of OUTPUT_FOLDERS) {
      for (let at = text.indexOf(folder); at >= 0; at = text.indexOf(folder, at + 1)) {
        const around = text.slice(Math.max(0, at - 64), at + LONGEST_POINTER / 2);
        for (const [, ...names] of around.matchAll(POINTER)) keys.add(names.join('/'));
      }
    }
    carried = text.slice(-LONGEST_POINTER);
  }
  return keys;
}

/** The fewest paths that cover all of `target` but `kept`. */
export async function allBut(target: string, kept: readonly string[]): Promise<string[]> {
  if (kept.includes(target)) return [];
  if (!kept.some((file) => isBelow(target, file))) return [target];
  const paths: string[] = [];
  for (const name of await namesIn(target))
    paths.push(...(await allBut(path.join(target, name), kept)));
  return paths;
}

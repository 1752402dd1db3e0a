import path from 'node:path';
import { groupBy } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { entriesOf, entryAt, filesIn, sha256 } from '../../system/files';
import { OUTPUT_PREFIX, SPILL_PREFIX } from './places';

/** A file's name holds 12 random digits, by which logs are searched for it. */
const SPILL_NAME = /^([0-9a-f]{12})-/;
const OUTPUT_NAME = /^dsh-subprocess-\d+-\d+-([0-9a-f]{12})-/;

/** What the temp folder holds of tool results and command output that were too long for a log. */
export interface Spills {
  /** A session has one for each process that it spilled in. */
  foldersOf(sessionId: string): string[];
  filesOf(sessionId: string): string[];
  /** By their random digits. */
  spills: Map<string, string>;
  outputs: Map<string, string>;
  /** The folders of the Harness that are links, which are not followed. */
  links: string[];
}

export async function findSpills(machine: Machine): Promise<Spills> {
  const [folders, links]: [string[], string[]] = [[], []];
  const [spills, outputs]: [string[], string[]] = [[], []];
  for (const entry of await entriesOf(machine.tmpdir)) {
    const [name, root] = [entry.name, path.join(machine.tmpdir, entry.name)];
    if (!name.startsWith(SPILL_PREFIX) && !name.startsWith(OUTPUT_PREFIX)) continue;
    // Other people's lie in the same temp folder.
    if (machine.uid !== undefined && (await entryAt(root))?.uid !== machine.uid) continue;
    if (entry.isSymbolicLink()) links.push(root);
    else if (name.startsWith(OUTPUT_PREFIX)) outputs.push(...(await filesIn(root)));
    else {
      for (const child of await entriesOf(root)) {
        if (child.isDirectory()) folders.push(path.join(root, child.name));
        else if (child.isSymbolicLink()) links.push(path.join(root, child.name));
      }
    }
  }
  for (const folder of folders) spills.push(...(await filesIn(folder)));
  const foldersByName = groupBy(folders, (folder) => path.basename(folder));
  const filesByFolder = groupBy(spills, (file) => path.basename(path.dirname(file)));
  return {
    foldersOf: (sessionId) => foldersByName.get(folderNameOf(sessionId)) ?? [],
    filesOf: (sessionId) => filesByFolder.get(folderNameOf(sessionId)) ?? [],
    spills: byDigits(spills, SPILL_NAME),
    outputs: byDigits(outputs, OUTPUT_NAME),
    links,
  };
}

function folderNameOf(sessionId: string): string {
  return `session-${sha256(sessionId).slice(0, 12)}`;
}

function byDigits(files: readonly string[], pattern: RegExp): Map<string, string> {
  return new Map(
    files.flatMap((file) => {
      const digits = pattern.exec(path.basename(file))?.[1];
      return digits ? [[digits, file] as const] : [];
    }),
  );
}

import path from 'node:path';
import type { Step } from '../../model/moving';
import { memoize } from '../../system/collections';
import { entriesOf, isDraft, namesIn, sha256 } from '../../system/files';
import { projectKey } from '../../system/paths';
import type { Store } from '../kit/description';
import { tempOf } from './places';
import { MARKER, recordedPath, registeredPaths } from './projects';

export interface ProjectFolder {
  folder: string;
  /** The hash-named folder that is read as an older one of the same project. */
  older: string;
  /** Claims it. Gemini finds a project by this file, so its own register is left alone. */
  claim: Extract<Step, { does: 'make-file' }>;
}

/** Builds a function that gives the folder that Gemini has for a project, or would make for it. */
export async function projectFolderFinder({
  folder: store,
  env,
}: Store): Promise<(project: string) => ProjectFolder> {
  const registered = [...(await registeredPaths(store))];
  const owners = new Map<string, string | undefined>(
    registered.map(([name, owner]) => [String(name), owner]),
  );
  // Gemini takes a name only if it is free among its shadow repositories too.
  for (const top of [path.join(store, 'history'), tempOf(store)]) {
    for (const entry of await entriesOf(top)) {
      const folder = path.join(top, entry.name);
      // A crash may have left one that we were about to claim.
      if (entry.isDirectory() && (await namesIn(folder).catch(() => [''])).every(isDraft)) continue;
      owners.set(entry.name, (await recordedPath(folder)) ?? owners.get(entry.name));
    }
  }
  return memoize((project: string) => {
    const isIts = ([name, owner]: [string, string | undefined]): boolean =>
      /^[a-z0-9-]+$/.test(name) && projectKey(owner ?? '') === projectKey(project);
    const name = [...owners].find(isIts)?.[0] ?? freeName(project, owners);
    const text = owners.get(name) ?? (env.platform === 'win32' ? project.toLowerCase() : project);
    owners.set(name, text);
    const folder = path.join(tempOf(store), name);
    const older = path.join(tempOf(store), sha256(text));
    return { folder, older, claim: { does: 'make-file', path: path.join(folder, MARKER), text } };
  });
}

function freeName(project: string, taken: ReadonlyMap<string, unknown>): string {
  const words = path
    .basename(project)
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ['project'];
  for (let count = 0; ; count++) {
    const name = [...words, ...(count > 0 ? [count] : [])].join('-');
    if (!taken.has(name)) return name;
  }
}

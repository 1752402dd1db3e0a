import path from 'node:path';
import { entryAt, readJson, sha256 } from '../../system/files';
import { fs } from '../../system/fs';
import { objectAt } from '../../system/json';
import { projectFolders } from '../kit/scan';
import { isHashFolder, tempOf } from './places';

export const MARKER = '.project_root';
const LONGEST_PATH = 32 * 1024;
const ABSOLUTE_PATH = /^(?:[a-z]:)?[\\/][^\0]*$/i;

export interface Project {
  cwd: string | null;
  /** The present folder, then the hash-named one that it was copied from. Either may be absent. */
  folders: string[];
}

/**
 * Joins each hash-named folder to its project's present one. `hashesIn` gives the project hashes that
 * a folder's transcripts record; on Windows they can differ from that of the lower-cased path.
 */
export async function findProjects(
  store: string,
  hashesIn: (folder: string) => Iterable<string>,
): Promise<Project[]> {
  const folders = await projectFolders(tempOf(store));
  if (folders.length === 0) return [];
  const registered = await registeredPaths(store);
  const projects: Project[] = [];
  const byHash = new Map<string, Project>();
  for (const folder of folders.filter((each) => !isHashFolder(each))) {
    const cwd = (await recordedPath(folder)) ?? registered.get(path.basename(folder)) ?? null;
    const project = { cwd, folders: [folder] };
    projects.push(project);
    if (cwd !== null) byHash.set(sha256(cwd), project);
    for (const hash of hashesIn(folder)) if (!byHash.has(hash)) byHash.set(hash, project);
  }
  const cwds = new Map([...registered.values()].map((cwd) => [sha256(cwd), cwd]));
  for (const folder of folders.filter(isHashFolder)) {
    const hash = path.basename(folder);
    const project = byHash.get(hash);
    if (project) project.folders.push(folder);
    else projects.push({ cwd: cwds.get(hash) ?? null, folders: [folder] });
  }
  return projects;
}

export async function recordedPath(folder: string): Promise<string | undefined> {
  const file = path.join(folder, MARKER);
  const stats = await entryAt(file).catch(() => undefined);
  if (!stats?.isFile() || stats.size > LONGEST_PATH) return undefined;
  const recorded = (await fs.readFile(file, 'utf8').catch(() => '')).trim();
  // Damage must not pass for a folder in which no Gemini runs.
  return ABSOLUTE_PATH.test(recorded) ? recorded : undefined;
}

/** Each project's path, by its folder's name. */
export async function registeredPaths(store: string): Promise<Map<unknown, string>> {
  const stored = await readJson(path.join(store, 'projects.json')).catch(() => undefined);
  return new Map(Object.entries(objectAt(stored, 'projects')).map(([cwd, slug]) => [slug, cwd]));
}

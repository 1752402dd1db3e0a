import fs from 'node:fs';
import path from 'node:path';
import type { Remaining } from '../../model/result';
import { groupBy } from '../../system/collections';
import { unlessMissingSync } from '../../system/errors';
import { entriesOf, exists, filesIn, foldersIn, namesIn } from '../../system/files';
import { parseObject, textAt } from '../../system/json';
import { FileEnds } from '../../system/jsonl-window';
import { valueOf } from '../../system/look';
import { isBelow, resolveLinks } from '../../system/paths';
import type { Store } from '../kit/description';
import { UUID } from '../kit/ids';
import { idsInProjects } from '../kit/leftovers';
import { isThere } from '../kit/side-places';
import { oncePerStore } from '../kit/stores';
import { salvage, textOf, Unseen } from '../kit/unseen';
import { pastesBySession } from './history';
import { idOfTranscript } from './list';
import { historyOf, pastesOf, projectsOf, tempFolders } from './places';
import { teamsIn, type Team } from './teams';

/** Folders of a store whose entries are named `<id>`, `<id>.<suffix>` or `<id>-agent-…`. */
const KEYED_BY_ID = [
  'file-history',
  'tasks',
  'session-env',
  'image-cache',
  'debug',
  'todos',
  'uploads',
  'dev-mods',
  path.join('usage-data', 'facets'),
  path.join('usage-data', 'session-meta'),
];
const OTHER_PLACES = ['plans', 'jobs', 'teams'];
const NAMED_AFTER_SESSION = new RegExp(`^${UUID}(?=$|\\.|-agent-)`, 'i');
const OWNER_DISTANCE = 64 * 1024;

export interface ProjectsIndex {
  /** Paths inside a project's folder, in the store or in the temp folder. */
  inProjects: Map<string, string[]>;
  /** The transcripts in project folders that are links out of the store. No listing has them. */
  behindLinks: string[];
  /** False if transcripts may stand where they cannot be seen. */
  hasEveryTranscript: boolean;
  /** What cannot be read, and may hold the files of any session. */
  unseen: Remaining[];
}

/** Which session each path of a store belongs to. Built once for a batch, from real entries only. */
export interface StoreIndex extends ProjectsIndex {
  /** Paths that only the id ties to a session. A job whose state is lost is here by its short id. */
  elsewhere: Map<string, string[]>;
  teams: Team[];
  pastes: Map<string, Set<string>>;
  plans: Map<string, string[]>;
}

type Owned = { sessionId: string; path: string };

/** One project that cannot be read must not block the deletes in all others, so it is only recorded. */
async function indexProjects(store: Store): Promise<ProjectsIndex> {
  const projects = projectsOf(store.folder);
  const [owned, behindLinks, unseen] = [[] as Owned[][], [] as string[][], new Unseen()];
  let hasEveryTranscript = true;
  for (const entry of await entriesOf(projects)) {
    if (entry.name.startsWith('.') || entry.isFile()) continue;
    const folder = path.join(projects, entry.name);
    const isSeen = await unseen.attempt(folder, async () => {
      if (!entry.isDirectory()) return behindLinks.push(await transcriptsBehind(folder, projects));
      const entries = await entriesOf(folder);
      const names = entries.map(({ name }) => name);
      return owned.push(ownedByName(folder, names), await legacySubagents(folder, entries, unseen));
    });
    if (!isSeen) hasEveryTranscript = false;
  }
  for (const temp of tempFolders(store.env)) {
    await unseen.attempt(temp, () => isThere(temp));
    for (const folder of await foldersIn(temp))
      owned.push((await unseen.attempt(folder, () => namedAfterSessions(folder))) ?? []);
  }
  return {
    inProjects: bySession(owned.flat()),
    behindLinks: behindLinks.flat(),
    hasEveryTranscript,
    unseen: unseen.places,
  };
}

export const projectsIndexOf = oncePerStore(indexProjects);

/** Throws if a place that all sessions share cannot be read. One that links to nowhere is only recorded. */
export async function indexStore(store: Store): Promise<StoreIndex> {
  const stores = store.twins;
  const [elsewhere, teams, unseen] = [[] as Owned[][], [] as Team[], new Unseen()];
  for (const each of stores) {
    const folders = [...KEYED_BY_ID, ...OTHER_PLACES].map((name) => path.join(each, name));
    for (const place of [...folders, historyOf(each), pastesOf(each)])
      await unseen.attempt(place, () => isThere(place));
    elsewhere.push(await jobs(each, unseen));
    for (const name of KEYED_BY_ID) elsewhere.push(await namedAfterSessions(path.join(each, name)));
    teams.push(...(await teamsIn(each, unseen)));
  }
  const planFiles = await Promise.all(stores.map((each) => filesIn(path.join(each, 'plans'))));
  const projects = await indexProjects(store);
  return {
    ...projects,
    unseen: [...projects.unseen, ...unseen.places],
    elsewhere: bySession(elsewhere.flat()),
    teams,
    pastes: await pastesBySession(stores),
    plans: groupBy(planFiles.flat(), slugOfPlan),
  };
}

export function slugOfPlan(plan: string): string {
  return path.basename(plan).replace(/(?:-agent-[0-9a-f]+)?\.md$/, '');
}

/** The ids that have a transcript, also in a hidden folder or behind a link. Throws unless all are seen. */
export async function transcriptIds({ folder }: Store): Promise<string[]> {
  const ids = await idsInProjects(projectsOf(folder), (name) => idOfTranscript(name) ?? '');
  return ids.is === 'no' ? [] : valueOf(ids);
}

function bySession(owned: readonly Owned[]): Map<string, string[]> {
  const paths = new Map<string, string[]>();
  for (const each of owned)
    if (!paths.get(each.sessionId)?.push(each.path)) paths.set(each.sessionId, [each.path]);
  return paths;
}

async function transcriptsBehind(link: string, projects: string): Promise<string[]> {
  if (!(await isThere(link))) return [];
  if (isBelow(await resolveLinks(projects), await resolveLinks(link))) return [];
  return (await namesIn(link)).filter(idOfTranscript).map((name) => path.join(link, name));
}

async function namedAfterSessions(folder: string): Promise<Owned[]> {
  return ownedByName(folder, await namesIn(folder));
}

function ownedByName(folder: string, names: readonly string[]): Owned[] {
  return names.flatMap((name) => {
    const sessionId = NAMED_AFTER_SESSION.exec(name)?.[0];
    return sessionId === undefined ? [] : { sessionId, path: folder + path.sep + name };
  });
}

async function legacySubagents(
  folder: string,
  entries: readonly fs.Dirent[],
  unseen: Unseen,
): Promise<Owned[]> {
  const owned: Owned[] = [];
  for (const entry of entries) {
    if (!entry.isFile() || !/^agent-.*\.jsonl$/.test(entry.name)) continue;
    const file = path.join(folder, entry.name);
    const sessionId = await unseen.attempt(file, () => unlessMissingSync(() => ownerOf(file)));
    if (sessionId !== undefined) owned.push({ sessionId, path: file });
  }
  return owned;
}

function ownerOf(subagent: string): string | undefined {
  using ends = new FileEnds(subagent, fs.statSync(subagent).size);
  // The first line may be longer than the window, but its own fields come before its message.
  return salvage(ends.head(OWNER_DISTANCE).bytes.toString('latin1'), 'sessionId');
}

async function jobs(store: string, unseen: Unseen): Promise<Owned[]> {
  const owned: Owned[] = [];
  for (const folder of await foldersIn(path.join(store, 'jobs'))) {
    const name = path.basename(folder);
    const state = await unseen.attempt(folder, () => textOf(path.join(folder, 'state.json')));
    const sessionId =
      textAt(parseObject(state ?? ''), 'sessionId') ?? salvage(state, 'sessionId') ?? name;
    owned.push({ sessionId, path: folder });
    const routed = path.join(store, 'daemon', 'gateway-routed', name);
    if (await exists(routed)) owned.push({ sessionId, path: routed });
  }
  return owned;
}

import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../../system/collections';
import { unlessMissingSync } from '../../system/errors';
import { entriesOf, exists, filesIn, foldersIn, namesIn, readJson } from '../../system/files';
import { textAt } from '../../system/json';
import { FileEnds } from '../../system/jsonl-window';
import { pastesBySession } from './history';
import { projectFolders, SESSION_ID } from './list';
import type { Places } from './places';

/** Folders of a store whose entries are named `<id>`, `<id>.<suffix>` or `<id>-agent-…`. */
const KEYED_BY_ID = ['file-history', 'tasks', 'session-env', 'image-cache', 'debug', 'todos'];
const OWNER_DISTANCE = 64 * 1024;

/** Which session each path of a store belongs to. Built once for a batch, from real entries only. */
export interface StoreIndex {
  /** Paths inside a project's folder, in the store or in the temp folder. */
  inProjects: Map<string, string[]>;
  /** Paths that only the id ties to a session. */
  elsewhere: Map<string, string[]>;
  pastes: Map<string, Set<string>>;
  plansOf(slug: string): string[];
}

type Owned = { sessionId: string; path: string };

export async function pathsInProjects(
  places: Places,
  store: string,
): Promise<StoreIndex['inProjects']> {
  const inProjects: Owned[][] = [];
  for (const folder of await projectFolders(store)) {
    // The listing has warned of a folder that cannot be read; it must not block the others.
    inProjects.push(await namedAfterSessions(folder).catch(() => []));
    inProjects.push(await legacySubagents(folder).catch(() => []));
  }
  for (const temp of places.temp) {
    for (const folder of await foldersIn(temp)) inProjects.push(await namedAfterSessions(folder));
  }
  return bySession(inProjects.flat());
}

export async function indexStore(places: Places, store: string): Promise<StoreIndex> {
  const stores = places.sharing(store);
  const elsewhere: Owned[][] = [];
  for (const each of stores) {
    elsewhere.push(await jobs(each));
    for (const name of KEYED_BY_ID) elsewhere.push(await namedAfterSessions(path.join(each, name)));
  }
  const planFiles = await Promise.all(stores.map((each) => filesIn(path.join(each, 'plans'))));
  const plans = groupBy(planFiles.flat(), (plan) =>
    path.basename(plan).replace(/(?:-agent-[0-9a-f]+)?\.md$/, ''),
  );
  return {
    inProjects: await pathsInProjects(places, store),
    elsewhere: bySession(elsewhere.flat()),
    pastes: await pastesBySession(stores),
    plansOf: (slug) => plans.get(slug) ?? [],
  };
}

function bySession(owned: readonly Owned[]): Map<string, string[]> {
  const groups = [...groupBy(owned, ({ sessionId }) => sessionId)];
  return new Map(groups.map(([sessionId, own]) => [sessionId, own.map((each) => each.path)]));
}

async function namedAfterSessions(folder: string): Promise<Owned[]> {
  return (await namesIn(folder)).flatMap((name) => {
    const sessionId = SESSION_ID.exec(name)?.[0];
    if (sessionId === undefined || !/^(?:$|\.|-agent-)/.test(name.slice(sessionId.length)))
      return [];
    return { sessionId, path: folder + path.sep + name };
  });
}

async function legacySubagents(folder: string): Promise<Owned[]> {
  const files = (await entriesOf(folder))
    .filter((entry) => entry.isFile() && /^agent-.*\.jsonl$/.test(entry.name))
    .map(({ name }) => path.join(folder, name));
  return files.flatMap((file) => {
    const sessionId = unlessMissingSync(() => {
      using ends = new FileEnds(file, fs.statSync(file).size);
      // The first line may be longer than the window, but its own fields come before its message.
      return /"sessionId":\s*"([^"]+)"/.exec(
        ends.head(OWNER_DISTANCE).bytes.toString('latin1'),
      )?.[1];
    });
    return sessionId === undefined ? [] : { sessionId, path: file };
  });
}

async function jobs(store: string): Promise<Owned[]> {
  const owned: Owned[] = [];
  for (const folder of await foldersIn(path.join(store, 'jobs'))) {
    const sessionId = textAt(await readJson(path.join(folder, 'state.json')), 'sessionId');
    if (sessionId === undefined) continue;
    owned.push({ sessionId, path: folder });
    const routed = path.join(store, 'daemon', 'gateway-routed', path.basename(folder));
    if (await exists(routed)) owned.push({ sessionId, path: routed });
  }
  return owned;
}

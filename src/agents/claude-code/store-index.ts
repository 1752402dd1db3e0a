import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../../system/collections';
import { unlessMissingSync } from '../../system/errors';
import { entriesOf, exists, filesIn, foldersIn, namesIn, readJson } from '../../system/files';
import { textAt } from '../../system/json';
import { FileEnds } from '../../system/jsonl-window';
import type { Store } from '../kit/description';
import { UUID } from '../kit/ids';
import { projectFolders } from '../kit/scan';
import { pastesBySession } from './history';
import type { ClaudeSession } from './list';
import { projectsOf, tempFolders } from './places';

/** Folders of a store whose entries are named `<id>`, `<id>.<suffix>` or `<id>-agent-…`. */
const KEYED_BY_ID = ['file-history', 'tasks', 'session-env', 'image-cache', 'debug', 'todos'];
const NAMED_AFTER_SESSION = new RegExp(`^${UUID}(?=$|\\.|-agent-)`, 'i');
const OWNER_DISTANCE = 64 * 1024;

/** Which session each path of a store belongs to. Built once for a batch, from real entries only. */
export interface StoreIndex {
  /** Paths inside a project's folder, in the store or in the temp folder. */
  inProjects: Map<string, string[]>;
  /** Paths that only the id ties to a session. */
  elsewhere: Map<string, string[]>;
  pastes: Map<string, Set<string>>;
  plansOf: (slug: string) => string[];
}

type Owned = { sessionId: string; path: string };

export async function pathsInProjects(store: Store): Promise<StoreIndex['inProjects']> {
  const inProjects: Owned[][] = [];
  for (const folder of await projectFolders(projectsOf(store.folder))) {
    // The listing has warned of a folder that cannot be read; it must not block the others.
    inProjects.push(await namedAfterSessions(folder).catch(() => []));
    inProjects.push(await legacySubagents(folder).catch(() => []));
  }
  for (const temp of tempFolders(store.env)) {
    for (const folder of await foldersIn(temp)) inProjects.push(await namedAfterSessions(folder));
  }
  return bySession(inProjects.flat());
}

export async function indexStore(store: Store): Promise<StoreIndex> {
  const stores = store.twins;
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
    inProjects: await pathsInProjects(store),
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
    const sessionId = NAMED_AFTER_SESSION.exec(name)?.[0];
    return sessionId === undefined ? [] : { sessionId, path: folder + path.sep + name };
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

/** Every path that a live session, or any history record, may share with a purged session. */
export async function sharedFilesInUse(
  stores: readonly Store[],
  live: readonly ClaudeSession[],
): Promise<Set<string>> {
  const used = new Set<string>();
  for (const store of stores) {
    const { pastes, inProjects, elsewhere, plansOf } = await indexStore(store);
    for (const own of pastes.values()) for (const paste of own) used.add(paste);
    for (const { sessionId, facts } of live.filter((session) => session.store === store)) {
      const own = [inProjects.get(sessionId), elsewhere.get(sessionId), plansOf(facts.slug ?? '/')];
      for (const file of own.flatMap((paths) => paths ?? [])) used.add(file);
    }
  }
  return used;
}

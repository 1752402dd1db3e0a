import path from 'node:path';
import { sum } from '../../system/collections';
import { readJson } from '../../system/files';
import { listAt, textAt, timeAt, valueAt } from '../../system/json';
import { unknown } from '../../system/look';
import { isBelow } from '../../system/paths';
import type { LeftoversDescription, Store } from '../kit/description';
import { UUID } from '../kit/ids';
import { blankSession, idsInProjects } from '../kit/leftovers';
import { findProcesses } from '../kit/programs';
import { assertUnshared, readSoundJson } from '../kit/side-places';
import { HARNESS } from './activity';
import type { DshSession } from './session';
import { LATEST_GENERATION } from './log';
import { idOfName, patchedPlugins, sessionsOf, storagesOf, storeOf } from './places';
import {
  ARCHIVED,
  cacheFilesOf,
  firstPromptIn,
  idOfCacheFile,
  membersAt,
  PINNED,
  REGISTRY_VERSION,
  SESSIONS_TABLE,
  unitsOf,
  WORKSPACES,
} from './storages';

const SESSION_ID = new RegExp(`^(?:session-)?${UUID}$`);

/** What the units in `storages` say of an id. */
interface Mention {
  title?: string;
  cwd?: string;
  createdAt?: number;
  bytes: number;
}

/** The Harness has no delete, so these are the records of folders that were removed by hand. */
export const leftovers: LeftoversDescription<DshSession> = {
  async candidates(store, live) {
    // A process registers a new session before it writes a log, and nothing tells which it holds.
    if ((await findProcesses(store, HARNESS)).length > 0) return [];
    await assertUnderstood(store, live);
    const [cacheFiles, mentions] = [
      await cacheFilesOf(store.folder),
      await mentionsIn(store.folder),
    ];
    const liveIds = new Set(live.map(({ sessionId }) => sessionId));
    const sessions: DshSession[] = [];
    for (const sessionId of new Set([...mentions.keys(), ...cacheFiles.keys()])) {
      if (liveIds.has(sessionId) || !SESSION_ID.test(sessionId)) continue;
      const cacheFile = cacheFiles.get(sessionId);
      const document = cacheFile && (await readSoundJson(cacheFile));
      const cached = cacheFile ? [mentionIn(valueAt(document, 'record'), 0)] : [];
      const all = [...cached, ...(mentions.get(sessionId) ?? [])];
      sessions.push({
        ...blankSession(
          store,
          sessionId,
          path.join(sessionsOf(store.folder), '_no-cwd', sessionId),
        ),
        title: all.find(({ title }) => title)?.title,
        cwd: all.find(({ cwd }) => cwd)?.cwd ?? null,
        updatedAt: all.find(({ createdAt }) => createdAt)?.createdAt ?? 0,
        bytes: sum(all.map(({ bytes }) => bytes)),
        holdsPrompts: firstPromptIn(document) !== undefined,
        generation: 0,
        facts: {},
      });
    }
    return sessions;
  },
  existingIds: async ({ folder }) =>
    (await patchedPlugins(folder, ['session-persistence'])).length > 0
      ? unknown('a patch may keep its logs elsewhere')
      : idsInProjects(sessionsOf(folder), idOfName),
  async *prompts(source) {
    const { sessionId, location, trashed } = source;
    const { cacheFolder } = unitsOf(storeOf(location));
    const cacheFile = trashed
      ? trashed.ownFiles.find(
          (file) => isBelow(cacheFolder, file) && idOfCacheFile(file) === sessionId,
        )
      : (await cacheFilesOf(storeOf(location))).get(sessionId);
    const file = cacheFile && source.locate(cacheFile);
    if (file) yield { role: 'user', text: firstPromptIn(await readJson(file)) ?? '' };
  },
};

/** A newer release may keep logs elsewhere, and records that are linked may be another store's. */
async function assertUnderstood(store: Store, live: readonly DshSession[]): Promise<void> {
  const { registry, cache, cacheFolder, feedback } = unitsOf(store.folder);
  const folders = [storagesOf(store.folder), path.dirname(cacheFolder), cacheFolder];
  await assertUnshared(...folders, registry, cache, feedback);
  const document = await readSoundJson(registry);
  if (document !== undefined && valueAt(document, 'unit', 'version') !== REGISTRY_VERSION)
    throw new Error(`${registry} has a version that is not known`);
  const newer = live.find(({ generation }) => generation > LATEST_GENERATION);
  if (newer) throw new Error(`${newer.location} has a log of a generation that is not known`);
}

async function mentionsIn(store: string): Promise<Map<string, Mention[]>> {
  const { registry, cache, feedback } = unitsOf(store);
  const mentions = new Map<string, Mention[]>();
  const add = (id: unknown, mention: Mention): void => {
    if (typeof id === 'string') mentions.set(id, [...(mentions.get(id) ?? []), mention]);
  };
  for (const file of [cache, feedback]) {
    for (const [id, record] of membersAt(await readSoundJson(file), SESSIONS_TABLE))
      add(id, mentionIn(record, JSON.stringify(record).length));
  }
  const document = await readSoundJson(registry);
  for (const [, workspace] of membersAt(document, WORKSPACES)) {
    const cwd = textAt(workspace, 'path');
    for (const id of listAt(workspace, 'sessionIds')) add(id, { cwd, bytes: 0 });
  }
  for (const list of [ARCHIVED, PINNED])
    for (const id of listAt(document, ...list)) add(id, { bytes: 0 });
  return mentions;
}

function mentionIn(record: unknown, bytes: number): Mention {
  return {
    title: textAt(record, 'rows', 'title', 'val'),
    cwd: textAt(record, 'identity', 'cwd'),
    createdAt: timeAt(record, 'identity', 'createdAt'),
    bytes,
  };
}

import type { Agent, AgentSetup, StoreReport } from '../../core/agent';
import { unique } from '../../system/collections';
import { exists } from '../../system/files';
import { textAt } from '../../system/json';
import { databaseNotes } from '../../system/sqlite/unknown-tables';
import { findDatabases, knownTables } from './databases';
import { footprintsOf } from './footprint';
import { listStore, type CodexSession } from './list';
import { messagesOf, subagentMessagesOf } from './messages';
import {
  activeFolderOf,
  AGENT_ID,
  AGENT_NAME,
  archiveOf,
  findStores,
  locksOf,
  rootsOf,
  type Store,
} from './places';
import { renamingOf } from './rename';
import { residueOf } from './residue';
import { resumptionOf } from './resume';
import { findRollouts } from './rollout-files';
import { straysOf } from './strays';
import { usageOf } from './usage';

const NEWEST_TESTED_MINOR = 177;
/** New rollouts go into today's folder, and resuming an old one shows in the folder of locks. */
const WATCHED_DATE_FOLDERS = 40;

export function codex(setup: AgentSetup): Agent<CodexSession> {
  const { env } = setup;
  const stores = findStores(setup);
  return {
    id: AGENT_ID,
    name: AGENT_NAME,
    roots: () => rootsOf(env, stores),

    trashHosts: () => stores.map(({ root }) => root),

    async stores(sessions) {
      const reports: StoreReport[] = [];
      for (const store of stores) {
        if (!(await exists(store.root))) continue;
        const databases = await findDatabases(store).catch(() => []);
        const notes = databases.flatMap((each) => databaseNotes(each.path, knownTables(each)));
        reports.push({ path: store.root, notes: [...unknownReleases(store, sessions), ...notes] });
      }
      return reports;
    },

    watched: async () => (await Promise.all(stores.map(watchedFolders))).flat(),

    async list(scan) {
      const lists: CodexSession[][] = [];
      for (const store of stores) lists.push(await listStore(store, scan));
      return lists.flat();
    },

    usage: (sessions) => usageOf(env, sessions),
    callerSessionId: async ({ meta }) => textAt(meta, 'threadId') ?? env.variables.CODEX_THREAD_ID,
    footprints: footprintsOf,
    messages: messagesOf,
    sideMessages: subagentMessagesOf,
    resumption: async (session) => resumptionOf(env, session),
    renaming: async (session, name) => renamingOf(session, name, env.now()),
    strays: (live) => straysOf(env, stores, live),
    residue: (purged, survivors) => residueOf(stores, purged, survivors),
  };
}

/** Not the store itself: reading a database there changes its entries. */
async function watchedFolders({ root }: Store): Promise<string[]> {
  const active = activeFolderOf(root);
  const dated = (await findRollouts(root)).folders.filter((folder) => folder.startsWith(active));
  const recent = dated.sort().slice(-WATCHED_DATE_FOLDERS);
  const leadingThere = dated.filter((folder) => recent.some((each) => each.startsWith(folder)));
  return [...leadingThere, archiveOf(root), locksOf(root)];
}

function unknownReleases(store: Store, sessions: readonly CodexSession[]): string[] {
  const versions = sessions
    .filter((session) => session.store === store)
    .flatMap(({ segments }) => segments.flatMap(({ facts }) => facts.version ?? []));
  return unique(versions)
    .filter((version) => {
      const [major = 0, minor = 0] = version.split('.').map(Number);
      return major > 0 || minor > NEWEST_TESTED_MINOR;
    })
    .map(
      (version) =>
        `Version ${version} is newer than any that was tested, and may keep files that are not known.`,
    );
}

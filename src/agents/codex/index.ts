import { pathFromVariable } from '../../system/environment';
import { textAt } from '../../system/json';
import { known } from '../../system/look';
import { isBelow } from '../../system/paths';
import { defineAgent } from '../kit/define';
import { databaseNotes, reportOf, versionNotes } from '../kit/notes';
import { postpone, signsOfUse } from './activity';
import { asides } from './asides';
import { carrying } from './carrying';
import { findDatabases, knownTables } from './databases';
import { footprints } from './footprint';
import { leftovers } from './leftovers';
import { list, type CodexSession } from './list';
import { messages, plainTranscript } from './messages';
import { pastesInUse } from './pastes';
import {
  activeFolderOf,
  AGENT_NAME,
  archiveOf,
  locksOf,
  nameIndexOf,
  nestedFolderOf,
  openStore,
  rolloutFoldersOf,
  storeOfRollout,
  usualStore,
} from './places';
import { redaction } from './redaction';
import { relinker } from './relinking';
import { rename } from './rename';
import { resume } from './resume';
import { findRollouts } from './rollout-files';
import { supersededDatabases } from './superseded';
import { traces } from './traces';
import { holdsWork } from './work';

/** Up to 0.177. */
const TESTED_RELEASES = /^0\.(?:\d\d?|1[0-6]\d|17[0-7])(?:\.|$)/;
/** New rollouts go into today's folder, and resuming an old one shows in the folder of locks. */
const WATCHED_DATE_FOLDERS = 40;

export const codex = defineAgent<CodexSession>({
  id: 'codex',
  name: AGENT_NAME,
  store: {
    folders: (env) => [pathFromVariable(env, 'CODEX_HOME') ?? usualStore(env)],
    folderOf: storeOfRollout,
    open: openStore,
    sessionPlaces: ({ folder }) => rolloutFoldersOf(folder),
    // People link the rollout folders to a larger disk, and may keep the databases in their home.
    boundary: ({ folder, databaseFolders, env: { home } }) =>
      [folder, ...rolloutFoldersOf(folder), ...databaseFolders].filter(
        (root) => root !== nestedFolderOf(folder) && root !== home && !isBelow(root, home),
      ),
    // Not the store itself: reading a database there changes its entries. A rename shows in the index.
    async watched({ folder }) {
      const active = activeFolderOf(folder);
      const dated = (await findRollouts(folder)).folders.filter((each) => each.startsWith(active));
      const recent = dated.sort().slice(-WATCHED_DATE_FOLDERS);
      const leadingThere = dated.filter((parent) => recent.some((each) => each.startsWith(parent)));
      return [...leadingThere, archiveOf(folder), locksOf(folder), nameIndexOf(folder)];
    },
    async report(store, sessions) {
      const versions = sessions.flatMap(({ segments }) => segments.map((s) => s.facts.version));
      const databases = await known(() => findDatabases(store));
      const notes =
        databases.is === 'yes'
          ? databases.value.map((each) => databaseNotes(each.path, knownTables(each)))
          : [Promise.resolve([`Its databases were not looked at: ${databases.reason}`])];
      return reportOf(
        store,
        versionNotes(versions, TESTED_RELEASES),
        ...(await Promise.all(notes)),
      );
    },
  },
  list,
  footprints,
  signsOfUse,
  traces,
  messages,
  asides,
  plainTranscript,
  holdsWork,
  leftovers,
  can: (stores, env) => ({
    resume,
    rename,
    redact: redaction,
    relink: relinker,
    carry: carrying(stores),
    forksNeedSource: true,
    postpone: (removal) => postpone(stores[0], removal),
    holdBack: supersededDatabases,
    shareFiles: (pastes) =>
      pastesInUse(
        pastes,
        stores.map(({ folder }) => folder),
      ),
    identifyCaller: ({ meta }) => textAt(meta, 'threadId') ?? env.variables.CODEX_THREAD_ID,
  }),
});

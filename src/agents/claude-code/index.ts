import { pathFromVariable } from '../../system/environment';
import { defineAgent } from '../kit/define';
import { reportOf, versionNotes } from '../kit/notes';
import { sessionOfProcess } from '../kit/process-records';
import { projectFolders } from '../kit/scan';
import { unsealThinking } from '../kit/signed-blocks';
import { signsOfUse } from './activity';
import { sidebarFolders } from './desktop';
import { asides, soleFileOf } from './asides';
import { carrying } from './carrying';
import { footprints } from './footprint';
import { leftovers } from './leftovers';
import { list, type ClaudeSession } from './list';
import { messages } from './messages';
import {
  AGENT_NAME,
  cacheFolder,
  folderNameOf,
  processRecordsOf,
  projectsOf,
  storeOf,
  tempFolders,
  usualStore,
} from './places';
import { relinker } from './relinking';
import { sharedFilesInUse } from './sharing';
import { shrink } from './shrinking';
import { holdBackRecords, postponeRecord } from './sidebar';
import { sweepStopOf } from './sweep';
import { traces } from './traces';
import { holdsWork } from './work';

const TESTED_RELEASES = /^(?:[01]\.|2\.[01]\.)/;

export const claudeCode = defineAgent<ClaudeSession>({
  id: 'claude-code',
  name: AGENT_NAME,
  store: {
    folders: (env) => [pathFromVariable(env, 'CLAUDE_CONFIG_DIR') ?? usualStore(env)],
    folderOf: storeOf,
    sessionPlaces: ({ folder }) => [projectsOf(folder)],
    // People move `projects` alone to a larger disk, so it may be a link just as the store may.
    boundary: ({ twins, env }) => [
      ...twins,
      ...twins.map(projectsOf),
      ...tempFolders(env),
      cacheFolder(env),
      ...sidebarFolders(env),
    ],
    watched: async ({ folder, twins }) => [
      projectsOf(folder),
      ...twins.map(processRecordsOf),
      ...(await projectFolders(projectsOf(folder))),
    ],
    async report(store, sessions) {
      const versions = sessions.map(({ facts }) => facts.version);
      return reportOf(store, versionNotes(versions, TESTED_RELEASES));
    },
    projectFolderName: folderNameOf,
  },
  list,
  footprints,
  signsOfUse,
  traces,
  messages,
  asides,
  plainTranscript: (source) => source.locate(source.location),
  soleFileOf,
  holdsWork,
  leftovers,
  can: (stores, env) => ({
    resume({ sessionId, store: { folder, origin } }) {
      const command = { program: 'claude', args: ['--resume', sessionId] };
      if (folder !== usualStore(env))
        return { ...command, variables: { CLAUDE_CONFIG_DIR: folder } };
      // Naming the usual store would move `.claude.json`, and so sign the person out.
      return origin === 'main' ? command : { ...command, unset: ['CLAUDE_CONFIG_DIR'] };
    },
    rename({ sessionId, location }, customTitle) {
      const line = JSON.stringify({ type: 'custom-title', customTitle, sessionId });
      return [{ kind: 'append', path: location, line }];
    },
    redact: { unseal: unsealThinking, isFileBackup: (file) => /[\\/]file-history[\\/]/.test(file) },
    shrink,
    relink: relinker,
    carry: carrying(stores),
    // The 30-day sweep goes by each file's own time.
    expire: () => () => ({ touch: true }),
    stopSweep: stores.map(sweepStopOf),
    // The variable goes stale after `/clear`, so an ancestor's process record comes first.
    identifyCaller: async (_caller, ancestors) =>
      (await sessionOfProcess(
        stores.flatMap(({ twins }) => twins.map(processRecordsOf)),
        ancestors,
      )) ?? env.variables.CLAUDE_CODE_SESSION_ID,
    shareFiles: (files, live) => sharedFilesInUse(stores, files, live),
    postpone: (removal) => postponeRecord(stores, removal.path),
    holdBack: (session) => holdBackRecords(stores[0], session),
  }),
});

import path from 'node:path';
import { pathFromVariable } from '../../system/environment';
import { holderOf } from '../kit/activity';
import { defineAgent } from '../kit/define';
import { findProcesses } from '../kit/programs';
import { projectFolders } from '../kit/scan';
import { HARNESS, isHost, signsOfUse } from './activity';
import { asides } from './asides';
import { sharedFilesInUse } from './blobs';
import { footprints } from './footprint';
import { leftovers } from './leftovers';
import { list } from './list';
import { messages } from './messages';
import { report } from './notes';
import {
  AGENT_NAME,
  dataFoldersOf,
  folderNameOf,
  OUTPUT_PREFIX,
  sessionsOf,
  SPILL_PREFIX,
  storagesOf,
  storeOf,
  usualStore,
} from './places';
import type { DshSession } from './session';
import { traces } from './traces';
import { holdsWork } from './work';

export const dsh = defineAgent<DshSession>({
  id: 'dsh',
  name: AGENT_NAME,
  store: {
    folders: (env) => [pathFromVariable(env, 'DSH_HOME') ?? usualStore(env)],
    folderOf: storeOf,
    sessionPlaces: ({ folder }) => [sessionsOf(folder)],
    boundary: ({ folder, env }) => [
      ...dataFoldersOf(folder),
      // By pattern, since a restore must be able to bring back a folder that the system has swept.
      ...[SPILL_PREFIX, OUTPUT_PREFIX].map((prefix) => path.join(env.tmpdir, `${prefix}*`)),
    ],
    watched: async ({ folder }) => [
      sessionsOf(folder),
      storagesOf(folder),
      ...(await projectFolders(sessionsOf(folder))),
    ],
    report,
    projectFolderName: folderNameOf,
  },
  list,
  footprints,
  signsOfUse,
  traces,
  messages,
  asides,
  holdsWork,
  leftovers,
  can: (stores, env) => ({
    resume({ store: { folder, origin } }) {
      const isUsual = origin === 'main' && folder === usualStore(env);
      const home = isUsual ? '' : ` with DSH_HOME set to ${folder}`;
      const advice = `${AGENT_NAME} has no command for one session. Run “dsh web”${home}, and choose it there.`;
      return { advice };
    },
    identifyCaller: () => env.variables.DSH_SESSION_ID,
    shareFiles: (files) => sharedFilesInUse(env, stores, files),
    async postpone() {
      const running = await Promise.all(stores.map((store) => findProcesses(store, HARNESS)));
      const host = running.flat().find(({ commandLine }) => isHost(commandLine));
      const who = host && holderOf(AGENT_NAME, host).description;
      return who ? { reason: `${who} writes it back from memory until it ends.` } : undefined;
    },
  }),
});

import { defineAgent } from '../kit/define';
import { dropping } from '../kit/signed-blocks';
import { filesMentionedIn, tempFolderOf } from '../kit/temp-files';
import { mayRunInteractively, signsOfUse } from './activity';
import { asides } from './asides';
import { footprints, holdsWork } from './footprint';
import { leftovers } from './leftovers';
import { everyEventLog, list, type CopilotSession } from './list';
import { logOf, messages } from './messages';
import { carrying, relinker } from './moving';
import { report } from './notes';
import { AGENT_NAME, historyOf, stateOf, storeFolders, storeOf, usualStore } from './places';
import { traces } from './traces';

/** A reply's reasoning in all the forms that its event keeps. They go together. */
const REASONING = ['reasoningText', 'reasoningOpaque', 'reasoningBlocks', 'encryptedContent'];

export const copilotCli = defineAgent<CopilotSession>({
  id: 'copilot-cli',
  name: AGENT_NAME,
  store: {
    folders: storeFolders,
    folderOf: storeOf,
    // `session-state` may be a link, just as the store may.
    sessionPlaces: ({ folder }) => [stateOf(folder)],
    boundary: (store) => [store.twins, stateOf(store.folder), tempFolderOf(store) ?? []].flat(),
    // A session that opens or works also writes to the database and the lists in the store.
    watched: ({ folder }) => [folder, stateOf(folder)],
    report,
  },
  list,
  footprints,
  signsOfUse,
  traces,
  messages,
  asides,
  plainTranscript: logOf,
  holdsWork,
  leftovers,
  can: (stores, env) => ({
    resume({ sessionId, store: { folder, origin } }) {
      const isUsual = origin === 'main' && folder === usualStore(env);
      const args = [`--resume=${sessionId}`];
      return { program: 'copilot', args, ...(!isUsual && { variables: { COPILOT_HOME: folder } }) };
    },
    redact: {
      unseal: (data, [field]) =>
        REASONING.includes(String(field)) ? dropping(data, REASONING) : [],
      isFileBackup: (file) => /[\\/]rewind-file-snapshots[\\/]backups[\\/]/.test(file),
    },
    relink: relinker,
    carry: carrying(stores),
    identifyCaller: () => env.variables.COPILOT_AGENT_SESSION_ID,
    shareFiles: async (files) => filesMentionedIn(await everyEventLog(stores), files),
    async postpone({ path }) {
      const store = stores.find(({ twins }) => twins.map(historyOf).includes(path));
      if (!store || !(await mayRunInteractively(store))) return undefined;
      return { reason: `a running ${AGENT_NAME} writes its prompt history back from memory` };
    },
  }),
});

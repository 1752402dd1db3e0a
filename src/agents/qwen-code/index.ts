import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { unsealPart } from '../kit/content-parts';
import { defineAgent } from '../kit/define';
import { sessionOfProcess } from '../kit/process-records';
import { findProcesses } from '../kit/programs';
import { projectFolders } from '../kit/scan';
import { filesMentionedIn } from '../kit/temp-files';
import { QWEN, signsOfUse } from './activity';
import { everyTranscript, list, type QwenSession } from './list';
import { messagesIn } from './messages';
import { carrying, relinker } from './moving';
import {
  AGENT_NAME,
  below,
  CHATS,
  folderNameOf,
  open,
  projectsOf,
  storeFolders,
  storeOf,
} from './places';
import { asides, leftovers, readSideFiles, sideFilesForReading, subagentsIn } from './side-files';
import { traces } from './traces';

export const qwenCode = defineAgent<QwenSession>({
  id: 'qwen-code',
  name: AGENT_NAME,
  store: {
    folders: storeFolders,
    folderOf: storeOf,
    open,
    sessionPlaces: (store) => [projectsOf(store)],
    boundary: (store) => [store.folder, projectsOf(store), store.home],
    watched: async (store) => [
      projectsOf(store),
      path.join(store.home, 'sessions'),
      ...below(await projectFolders(projectsOf(store)), '.', ...CHATS),
    ],
    projectFolderName: folderNameOf,
  },
  list,
  footprints: async (batch) => (await readSideFiles(batch.store)).footprints(batch, subagentsIn),
  signsOfUse,
  traces,
  messages: (source) => messagesIn(source, source.locate(source.location)),
  asides,
  plainTranscript: (source) => source.locate(source.location),
  holdsWork: async ({ store, sessionId }) =>
    (await sideFilesForReading(store)).holdsWork(sessionId, /\.runtime\.json$/),
  leftovers,
  can: (stores, env) => ({
    resume({ sessionId, labels, store: { folder, home } }) {
      if (labels) return { advice: `It is archived. Bring it back in ${AGENT_NAME} first.` };
      const isUsual = folder === path.join(env.home, '.qwen') && folder === stores[0].folder;
      const variables = { QWEN_HOME: home, QWEN_RUNTIME_DIR: folder };
      return { program: 'qwen', args: ['--resume', sessionId], ...(!isUsual && { variables }) };
    },
    rename({ sessionId, location, cwd, leaf }, customTitle) {
      const link = { uuid: randomUUID(), parentUuid: leaf, sessionId, timestamp: env.now(), cwd };
      const systemPayload = { customTitle, titleSource: 'manual' };
      const line = JSON.stringify({
        ...link,
        type: 'system',
        subtype: 'custom_title',
        systemPayload,
      });
      return leaf ? [{ kind: 'append', path: location, line }] : [];
    },
    redact: { unseal: unsealPart, isFileBackup: (file) => /[\\/]file-history[\\/]/.test(file) },
    relink: relinker,
    carry: carrying(stores[0]),
    // Its sweep spares transcripts, but takes subagents and backups by their folder's time.
    expire: () => () => ({ touch: true }),
    async identifyCaller(_caller, ancestors) {
      const places = stores.map(({ home }) => path.join(home, 'sessions'));
      return (await sessionOfProcess(places, ancestors)) ?? env.variables.QWEN_CODE_SESSION_ID;
    },
    shareFiles: async (files) =>
      filesMentionedIn((await Promise.all(stores.map(everyTranscript))).flat(), files),
    async postpone(removal) {
      if (!removal.path.endsWith('shell_history')) return undefined;
      const [running] = await findProcesses(stores[0], QWEN);
      return running && { reason: `${AGENT_NAME} runs, and may write its commands back.` };
    },
  }),
});

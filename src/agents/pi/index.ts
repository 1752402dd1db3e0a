import path from 'node:path';
import { randomToken } from '../../system/files';
import { isBelow } from '../../system/paths';
import { isPlainWord } from '../../system/text';
import { defineAgent } from '../kit/define';
import { ownFile, sharedFile } from '../kit/footprints';
import { reportOf } from '../kit/notes';
import { projectFolders } from '../kit/scan';
import { filesMentionedIn, tempFolderOf } from '../kit/temp-files';
import { signsOfUse } from './activity';
import { asides } from './asides';
import { everyTranscript, list, type PiSession } from './list';
import { messages } from './messages';
import { carrying, relinker } from './moving';
import * as places from './places';
import { unseal } from './signed-blocks';
import { tempFilesOf } from './temp-files';
import { traces } from './traces';

const { AGENT_NAME, sessionsOf } = places;

export const pi = defineAgent<PiSession>({
  id: 'pi',
  name: AGENT_NAME,
  store: {
    folders: places.storeFolders,
    folderOf: places.storeOf,
    sessionPlaces: ({ folder }) => [sessionsOf(folder)],
    boundary: (store) => [store.folder, sessionsOf(store.folder), tempFolderOf(store) ?? []].flat(),
    watched: async ({ folder }) => [
      folder,
      sessionsOf(folder),
      ...(await projectFolders(sessionsOf(folder))),
    ],
    async report(store) {
      const relative = places
        .sessionFolderSettings(store.env, store.folder)
        .filter((each) => !path.isAbsolute(each));
      return reportOf(
        store,
        relative.map(
          (each) => `Sessions go to ${each} in each project. Add those folders to extraRoots.`,
        ),
      );
    },
  },
  list,
  async footprints({ store }) {
    const temp = await tempFilesOf(store);
    return async ({ location }) => ({
      main: ownFile(location),
      parts: (await temp.ownedBy(location)).map(sharedFile),
      left: await temp.unsearchedFor(location),
    });
  },
  signsOfUse,
  traces,
  messages,
  asides,
  plainTranscript: (source) => source.locate(source.location),
  can: ([main, ...others], env) => ({
    resume({ location, facts, store }) {
      if (!facts?.id) return { advice: `It has no header, so ${AGENT_NAME} cannot open it.` };
      // A folder that holds sessions alone has none of the settings that Pi needs.
      const { folder } = isBelow(sessionsOf(store.folder), location) ? store : main;
      const isUsual = folder === main.folder && folder === places.usualStore(env);
      const variables = isUsual ? {} : { variables: { PI_CODING_AGENT_DIR: folder } };
      // Pi takes either slash on Windows, and a shell may take a backslash for an escape.
      const file = location.replaceAll(path.sep, '/');
      const isFoundById = isBelow(sessionsOf(store.folder), location);
      const session = isFoundById && !isPlainWord(file) ? facts.id : file;
      return { program: 'pi', args: ['--session', session], ...variables };
    },
    rename({ location, facts }, name) {
      // Unless the new record follows the last one, Pi resumes the session without its history.
      const link = { id: randomToken().slice(0, 8), parentId: facts?.leaf, timestamp: env.now() };
      const line = JSON.stringify({ type: 'session_info', ...link, name });
      return link.parentId ? [{ kind: 'append', path: location, line }] : [];
    },
    redact: { unseal },
    relink: relinker,
    carry: carrying([main, ...others]),
    identifyCaller: () => env.variables.PI_SESSION_ID,
    shareFiles: async (files) => filesMentionedIn(await everyTranscript([main, ...others]), files),
  }),
});

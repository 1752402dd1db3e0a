import fs from 'node:fs/promises';
import path from 'node:path';
import type { Postponement, Removal } from '../../model/agent';
import { unlessMissing } from '../../system/errors';
import { defineAgent } from '../kit/define';
import type { Store } from '../kit/description';
import { databaseNotes, reportOf, versionNotes } from '../kit/notes';
import { signsOfUse } from './activity';
import { footprints } from './footprint';
import { infoFolders } from './json-layouts';
import { leftovers } from './leftovers';
import { list } from './list';
import {
  AGENT_NAME,
  boundary,
  databasesOf,
  historyOf,
  openStore,
  storeOf,
  xdgFolder,
} from './places';
import { findOpenCode } from './processes';
import { messages, sideMessages } from './reader';
import { resume } from './resumption';
import type { OpenCodeSession } from './session';
import { KNOWN_TABLES } from './tables';
import { outputsInUse } from './tool-output';
import { traces } from './traces';

/** Fits any version but 1.20 and later, since a development build's is not a number. */
const TESTED_RELEASES = /^(?!(?:1\.(?:[2-9]\d|\d{3,})|[2-9]|\d{2,})\.)/;
/** Clearing a larger database would lock a running OpenCode out for longer than it waits. */
const LARGEST_CLEARED_IN_USE = 256 * 1024 * 1024;

export const opencode = defineAgent<OpenCodeSession>({
  id: 'opencode',
  name: AGENT_NAME,
  store: {
    folders: (env) => [xdgFolder(env, 'XDG_DATA_HOME', 'share')],
    folderOf: storeOf,
    open: openStore,
    sessionPlaces: ({ folder, chosenDatabase }) => [folder, ...[chosenDatabase ?? []].flat()],
    boundary,
    watched: async (store) => [
      store.folder,
      ...(await infoFolders(store).catch(() => [])),
      ...(store.chosenDatabase ? [path.dirname(store.chosenDatabase)] : []),
    ],
    async report(store, sessions) {
      const databases = await databasesOf(store).catch((): string[] => []);
      const notes = await Promise.all(databases.map((file) => databaseNotes(file, KNOWN_TABLES)));
      const versions = sessions.map(({ version }) => version);
      return reportOf(store, ...notes, versionNotes(versions, TESTED_RELEASES));
    },
  },
  list,
  footprints,
  signsOfUse,
  traces,
  messages,
  sideMessages,
  leftovers,
  can: (stores) => ({
    resume,
    rename: ({ sessionId: id, databases }, title) =>
      databases.map((path) => ({
        kind: 'update',
        path,
        table: 'session',
        set: { title },
        where: { id },
      })),
    shareFiles: (files, live) => outputsInUse(stores, files, live),
    postpone: (removal) => postpone(stores[0], removal),
  }),
});

async function postpone(
  store: Store,
  { path, isSlow }: Removal,
): Promise<Postponement | undefined> {
  if (path === historyOf(store.env)) {
    const hasTerminal = (await findOpenCode(store)).some(({ role }) => role === 'terminal');
    const reason = 'a running OpenCode may write its prompt history back from memory';
    return hasTerminal ? { reason } : undefined;
  }
  const size = isSlow ? ((await unlessMissing(fs.stat(path)))?.size ?? 0) : 0;
  if (size <= LARGEST_CLEARED_IN_USE || (await findOpenCode(store)).length === 0) return undefined;
  return {
    reason: 'a database this large is cleared once OpenCode has quit',
    leaveUntouched: true,
  };
}

import path from 'node:path';
import type { Agent, AgentSetup, StoreReport } from '../../core/agent';
import { memoize, unique } from '../../system/collections';
import { exists } from '../../system/files';
import { databaseNotes } from '../../system/sqlite/unknown-tables';
import { countOf } from '../../system/text';
import { listEach } from '../list-each';
import { SESSION_STORE_TABLES } from '../session-store';
import { windowsFolder } from '../../windows/announcements';
import { footprintsOf } from './footprint';
import { chatFolders, listChats, UNINDEXED, type Chat } from './list';
import { messagesOf, sideMessagesOf } from './messages';
import { observe, type WhyOpen } from './openness';
import {
  AGENT_ID,
  AGENT_NAME,
  editorWindows,
  EMPTY_WINDOW_CHATS,
  globalOf,
  possibleUserFolders,
  userFolders,
  withoutHostSuffix,
  workspacesOf,
} from './places';
import { residueOf } from './residue';
import { callingChat } from './resource';
import { resumptionOf } from './resumption';
import { sessionStoreOf } from './session-store';
import { readSideFiles } from './side-files';
import { isStateFile } from './state';
import { straysOf } from './strays';
import { usageOf } from './usage';

const NEWEST_FORMAT = 3;
const OBSERVATION_MS = 1000;

export function vscodeChat(setup: AgentSetup): Agent<Chat> {
  const { env } = setup;
  // A cleanup lists the chats, then asks about every part. Those questions share one look.
  let recent: { whyOpen: WhyOpen; at: number } | undefined;
  const sideFilesOf = memoize(readSideFiles);

  return {
    id: AGENT_ID,
    name: AGENT_NAME,

    roots: () =>
      unique(possibleUserFolders(setup)).flatMap((user) => [workspacesOf(user), globalOf(user)]),

    trashHosts: () => userFolders(setup),

    stores: async (chats) => userFolders(setup).map((user) => reportOn(user, chats)),

    async watched() {
      const folders: string[] = [];
      for (const user of userFolders(setup)) {
        folders.push(workspacesOf(user));
        for (const folder of await chatFolders(user).catch(() => [])) {
          if (await exists(folder).catch(() => false)) folders.push(folder);
        }
      }
      // An open workspace gets its folder of chats only with the first one.
      for (const { userFolder, workspaceFolder } of await editorWindows(env).catch(() => [])) {
        folders.push(
          workspaceFolder
            ? path.join(withoutHostSuffix(workspaceFolder), 'chatSessions')
            : path.join(globalOf(userFolder), EMPTY_WINDOW_CHATS),
        );
      }
      return folders.length > 0 ? [...folders, windowsFolder(env)] : [];
    },

    async list(scan) {
      recent = undefined;
      const users = userFolders(setup);
      const windows = users.length > 0 ? await editorWindows(env).catch(() => []) : [];
      return listEach(users, scan, (user) => listChats(env, user, windows, scan));
    },

    usage: (chats) => usageOf(env, chats, observe(env)),
    callerSessionId: async (caller) => callingChat(caller),
    footprints: (targets) => footprintsOf(env, targets, observe(env)),
    messages: messagesOf,
    sideMessages: (source) => sideMessagesOf(source, sideFilesOf),
    resumption: async (chat) => resumptionOf(env, chat),
    strays: () => straysOf(env, userFolders(setup), observe(env)),
    residue: (purged, survivors) => residueOf(purged, survivors, observe(env)),

    async unsettled(part) {
      if (!isStateFile(part.path)) return undefined;
      if (!recent || performance.now() - recent.at > OBSERVATION_MS) {
        recent = { whyOpen: observe(env), at: performance.now() };
      }
      const why = await recent.whyOpen(path.dirname(part.path));
      if (!why) return undefined;
      return { reason: `${why}, and would write the records back`, leaveUntouched: true };
    },
  };
}

function reportOn(user: string, chats: readonly Chat[]): StoreReport {
  const own = chats.filter((chat) => chat.user === user);
  const notes = unique(own.flatMap(({ version }) => version ?? []))
    .filter((version) => version > NEWEST_FORMAT)
    .map((version) => `Chat format ${version} is newer than any that was tested.`);
  const unindexed = own.filter(({ labels }) => labels?.includes(UNINDEXED)).length;
  if (unindexed > 0) notes.push(`${countOf(unindexed, 'chat')} on disk, but ${UNINDEXED}.`);
  return {
    path: user,
    notes: [...notes, ...databaseNotes(sessionStoreOf(user), SESSION_STORE_TABLES)],
  };
}

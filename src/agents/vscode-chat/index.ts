import path from 'node:path';
import type { StoreReport } from '../../model/result';
import { unique } from '../../system/collections';
import { windowsFolder } from '../../system/editor-windows';
import { exists } from '../../system/files';
import { countOf } from '../../system/text';
import { defineAgent } from '../kit/define';
import type { Store } from '../kit/description';
import { whyOpen } from '../kit/editors/openness';
import {
  asUserFolder,
  editorWindows,
  globalOf,
  isStateFile,
  userFolders,
  userOf,
  withoutHostSuffix,
  workspacesOf,
} from '../kit/editors/places';
import { databaseNotes, reportOf } from '../kit/notes';
import { SESSION_STORE_TABLES } from '../kit/session-store';
import { signsOfUse } from './activity';
import { asides } from './asides';
import { NEWEST_FORMAT } from './chat-file';
import { footprints } from './footprint';
import { leftovers } from './leftovers';
import { chatFolders, list, UNINDEXED, type Chat } from './list';
import { messages } from './messages';
import { chatFolderOf, scopeOfFile, sessionStoreOf } from './places';
import { callingChat } from './resource';
import { resume } from './resumption';
import { traces } from './traces';
import { holdsWork } from './work';

export const vscodeChat = defineAgent<Chat>({
  id: 'vscode-chat',
  name: 'VS Code Chat',
  store: {
    folders: userFolders,
    folderOf: (chat) => userOf(scopeOfFile(chat)),
    open(store) {
      if (store.origin !== 'configured') return store;
      return { ...store, folder: asUserFolder(store.folder) };
    },
    sessionPlaces: ({ folder }) => [folder, workspacesOf(folder), globalOf(folder)],
    boundary: ({ folder }) => [workspacesOf(folder), globalOf(folder)],
    watched,
    report,
  },
  list,
  footprints,
  signsOfUse,
  traces,
  messages,
  asides,
  holdsWork,
  leftovers,
  can: ([main]) => ({
    resume,
    identifyCaller: callingChat,
    async postpone(removal) {
      const why = isStateFile(removal.path) && (await whyOpen(main, path.dirname(removal.path)));
      return why
        ? { reason: `${why}, and would write the records back`, leaveUntouched: true }
        : undefined;
    },
  }),
});

async function watched({ folder: user, env }: Store): Promise<string[]> {
  if (!(await exists(user))) return [];
  const folders = [workspacesOf(user), windowsFolder(env)];
  for (const folder of await chatFolders(user).catch(() => [])) {
    if (await exists(folder).catch(() => false)) folders.push(folder);
  }
  // An open workspace gets its folder of chats only with the first one.
  for (const { userFolder, workspaceFolder } of await editorWindows(env).catch(() => [])) {
    folders.push(
      chatFolderOf(workspaceFolder ? withoutHostSuffix(workspaceFolder) : globalOf(userFolder)),
    );
  }
  return folders;
}

async function report(store: Store, chats: readonly Chat[]): Promise<StoreReport[]> {
  const notes = unique(chats.flatMap(({ version }) => version ?? []))
    .filter((version) => version > NEWEST_FORMAT)
    .map((version) => `Chat format ${version} is newer than any that was tested.`);
  const unindexed = chats.filter(({ isUnindexed }) => isUnindexed).length;
  if (unindexed > 0) notes.push(`${countOf(unindexed, 'chat')} on disk, but ${UNINDEXED}.`);
  const tables = await databaseNotes(sessionStoreOf(store.folder), SESSION_STORE_TABLES);
  return reportOf(store, notes, tables);
}

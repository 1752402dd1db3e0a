import path from 'node:path';
import { groupBy, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { yes, type Look } from '../../system/look';
import type { LeftoversDescription, Store } from '../kit/description';
import { stateOf } from '../kit/editors/places';
import { workspaceUri } from '../kit/editors/workspace';
import { isLowerCaseUuid } from '../kit/ids';
import { blankSession, idsInFolder } from '../kit/leftovers';
import { indexedSessions } from '../kit/session-store';
import { assertUnshared } from '../kit/side-places';
import { pathOfUri } from '../kit/uris';
import { chatFolders, type Chat } from './list';
import { chatFolderOf, sessionStoreOf } from './places';
import { prompts } from './prompts';
import {
  isTranscript,
  readSideFiles,
  scopesOf,
  scopesWithEdits,
  sideFoldersIn,
} from './side-files';
import { embeddedIds, hasUntrimmedIndex, indexEntries } from './state';

/**
 * Only a folder of edits or an index entry shows that a chat's file belongs on this machine.
 * Copilot's files and rows do not: on a remote, they are all that a live chat has.
 */
export const leftovers: LeftoversDescription<Chat> = { candidates, existingIds, prompts };

async function existingIds({ folder }: Store): Promise<Look<string[]>> {
  const lists: string[][] = [];
  for (const chats of await chatFolders(folder)) {
    const found = await idsInFolder(chats, (name) => name.replace(/\..*/, ''));
    if (found.is === 'unknown') return found;
    if (found.is === 'yes') lists.push(found.value);
  }
  return yes(lists.flat());
}

async function candidates(store: Store, live: readonly Chat[]): Promise<Chat[]> {
  const { env, folder: user } = store;
  const { indexed, embedded } = await readStates(user);
  const sideFiles = await readSideFiles(user);
  const taken = new Set([...embedded, ...live.map(({ sessionId }) => sessionId)]);
  // Other providers' sessions have edits and index entries too, under ids of other shapes.
  const ids = unique([...sideFiles.edited, ...indexed.keys()]).filter(
    (id) => isLowerCaseUuid(id) && !taken.has(id),
  );
  if (ids.length === 0) return [];
  for (const scope of await scopesOf(user)) await assertUnshared(...(await sideFoldersIn(scope)));
  const rows = await indexedSessions(sessionStoreOf(user));
  const absent: Chat[] = [];
  for (const sessionId of ids) {
    const entries = indexed.get(sessionId) ?? [];
    const scopes = unique([
      ...entries.map(({ scope }) => scope),
      ...scopesWithEdits(sideFiles.of(sessionId)),
    ]);
    const [home, ...others] = scopes;
    if (home === undefined) continue;

    const fileIn = (scope: string): string => path.join(chatFolderOf(scope), `${sessionId}.jsonl`);
    const [uri, row] = [await workspaceUri(home), rows.get(sessionId)];
    const hasTurns = row?.hasTurns === true || sideFiles.of(sessionId).some(isTranscript);
    // VS Code's delete removes the index entry with the file. Nothing else does both.
    const isDeleted = (): boolean =>
      entries.length === 0 && scopes.map(stateOf).every(hasUntrimmedIndex);
    absent.push({
      ...blankSession(store, sessionId, fileIn(home)),
      files: [fileIn(home), ...others.map(fileIn)],
      title: entries[0]?.title ?? row?.title,
      cwd: (uri && pathOfUri(uri, env.platform)) ?? null,
      updatedAt: entries[0]?.time ?? row?.updatedAt ?? 0,
      holdsPrompts: hasTurns && !isDeleted(),
    });
  }
  return absent;
}

interface States {
  indexed: Map<string, { scope: string; title?: string; time?: number }[]>;
  embedded: Set<string>;
}

/** Throws if one cannot be read, since any may hold a whole chat. */
async function readStates(user: string): Promise<States> {
  const entries = [];
  const embedded = new Set<string>();
  for (const scope of await scopesOf(user)) {
    await assertUnshared(stateOf(scope));
    try {
      for (const id of embeddedIds(stateOf(scope))) embedded.add(id);
      for (const [id, entry] of indexEntries(stateOf(scope))) entries.push({ id, scope, ...entry });
    } catch (error) {
      throw new Error(`${stateOf(scope)} cannot be read: ${messageOf(error)}`, { cause: error });
    }
  }
  return { indexed: groupBy(entries, ({ id }) => id), embedded };
}

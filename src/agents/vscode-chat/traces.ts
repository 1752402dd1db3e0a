import path from 'node:path';
import type { TrashedSession } from '../../model/session';
import { groupBy, memoize, once, unique } from '../../system/collections';
import { exists } from '../../system/files';
import { known } from '../../system/look';
import { Database } from '../../system/sqlite/database';
import { wordsIn } from '../../system/words';
import type { Purge, Purged, Store, TraceRule } from '../kit/description';
import { whyOpen } from '../kit/editors/openness';
import { backupOf, stateOf, workspacesOf } from '../kit/editors/places';
import { rowsOutOfReach, SESSION_STORE_TABLES, sessionStoreRows } from '../kit/session-store';
import { foldersOrLinksIn, inSightRules, leaveAll } from '../kit/side-places';
import { claimPrompts, leaveIfMentioned, otherTablesRule, savedTexts } from '../kit/trace-rules';
import { readPrompts } from './chat-file';
import type { Chat } from './list';
import { outOfReach } from './out-of-reach';
import { isChatFile, scopeOfFile, sessionStoreOf } from './places';
import { recalledTexts } from './recalled';
import { scopesWithEdits } from './side-files';
import { historiesIn, inputParts, recordParts, recordsOutOfReach } from './state';
import { unseenFinder } from './unseen';

const IMAGES = 'vscode-chat-images';

/** A chat's files where they can be read now, and the scopes whose state may know it. */
interface Whereabouts {
  files: string[];
  scopes: string[];
}

type PurgedChat = Purged & Whereabouts;

export function traces(purge: Purge<Chat>): TraceRule[] {
  const { folder } = purge.store;
  const purged = purge.purged.map((session) => ({ ...session, ...whereaboutsOf(session) }));
  const inScope = byScope(purged);
  const database = sessionStoreOf(folder);
  const prompts = promptReader(purge);
  return [
    ...[...inScope].flatMap(([scope, own]): TraceRule[] => [
      ...inSightRules([stateOf(scope), backupOf(scope)]),
      [scope, () => stateRules(purge.store, scope, own, prompts)],
      [scope, () => outOfReach(scope, own)],
    ]),
    [folder, () => unseenFiles(folder, purged)],
    [path.join(folder, 'profiles'), (profiles) => profileRules(profiles, purged)],
    ...inSightRules([database]),
    [database, () => sessionStoreTraces(database, purged)],
    otherTablesRule(purged, database, SESSION_STORE_TABLES),
    [path.join(workspacesOf(folder), IMAGES), (images) => pastedImages(images, purged)],
  ];
}

function whereaboutsOf(session: TrashedSession): Whereabouts {
  const chats = session.ownFiles.filter(isChatFile);
  const scopes = [session.location, ...chats].map(scopeOfFile);
  return {
    files: chats.flatMap((file) => session.locate(file) ?? []),
    scopes: unique([...scopes, ...scopesWithEdits(session.ownFiles)]),
  };
}

function byScope<W extends Whereabouts>(chats: readonly W[]): Map<string, W[]> {
  const pairs = chats.flatMap((chat) => unique(chat.scopes).map((scope) => ({ scope, chat })));
  const groups = [...groupBy(pairs, ({ scope }) => scope)];
  return new Map(groups.map(([scope, own]) => [scope, own.map(({ chat }) => chat)]));
}

interface PromptReader {
  typedIn: (chat: PurgedChat) => Promise<Set<string>>;
  /** By the chats that stay, and whose prompts the input history of this scope may hold. */
  typedByOthers: (chat: PurgedChat, scope: string) => Promise<Set<string>>;
}

function promptReader(purge: Purge<Chat>): PromptReader {
  const othersIn = once(async () =>
    byScope([
      ...purge.live.map(({ files }) => ({ files, scopes: files.map(scopeOfFile) })),
      ...(await purge.trashed()).map(whereaboutsOf),
    ]),
  );
  const typedInScope = memoize(async (scope: string) =>
    promptsIn(((await othersIn()).get(scope) ?? []).flatMap(({ files }) => files)),
  );
  const database = sessionStoreOf(purge.store.folder);
  return {
    // Leftovers have no other record of their prompts than their rows.
    typedIn: memoize(async (chat: PurgedChat) =>
      chat.files.length > 0
        ? promptsIn(chat.files)
        : new Set(await savedTexts(chat, database, 'turns', 'user_message')),
    ),
    // An empty window's input history also holds what the other empty-window chats typed.
    typedByOthers: async (chat, scope) =>
      typedInScope((await othersIn()).has(scope) ? scope : scopeOfFile(chat.location)),
  };
}

async function promptsIn(files: readonly string[]): Promise<Set<string>> {
  const prompts = new Set<string>();
  for (const file of files) {
    for (const prompt of await readPrompts(file)) prompts.add(prompt).add(prompt.trim());
  }
  prompts.delete('');
  return prompts;
}

async function stateRules(
  store: Store,
  scope: string,
  purged: readonly PurgedChat[],
  { typedIn, typedByOthers }: PromptReader,
): Promise<TraceRule[]> {
  async function search(file: string): Promise<void> {
    const histories = historiesIn(file);
    const damaged = { path: file, why: 'It is damaged, and may hold the title and prompts.' };
    if (histories === 'damaged') return leaveAll(purged, [damaged]);
    leaveAll(purged, await recordsOutOfReach(file));
    // An open workspace may yet write any of the prompts.
    const recalled = (await whyOpen(store, scope))
      ? undefined
      : await known(() => recalledTexts(file));
    const mayHold = (prompt: string): boolean =>
      recalled?.is !== 'yes' || recalled.value.has(prompt);
    for (const chat of purged) {
      chat.remove(...recordParts(file, chat.sessionId));
      const typed = await typedIn(chat);
      const held = [...typed].filter(mayHold);
      const others = held.length > 0 ? await typedByOthers(chat, scope) : new Set<string>();
      const own = claimPrompts(chat, file, held, others, () => histories.length > 0);
      chat.remove(...inputParts(file, histories, own));
      const why =
        'Its input history may keep the prompts, which nothing ties to the chat any more.';
      if (chat.files.length === 0 && typed.size === 0 && histories.length > 0)
        chat.leave(file, why);
    }
  }
  const [state, backup] = [stateOf(scope), backupOf(scope)];
  const hasState = await exists(state);
  // Closing a workspace writes its backup.
  const hasBackup = (await exists(backup)) || (hasState && (await whyOpen(store, scope)));
  return [...(hasState ? [state] : []), ...(hasBackup ? [backup] : [])].map((file) => [
    file,
    search,
  ]);
}

async function sessionStoreTraces(file: string, purged: readonly Purged[]): Promise<void> {
  if (!(await exists(file))) return;
  for (const chat of purged) chat.remove(sessionStoreRows(file, chat.sessionId));
  leaveAll(purged, await rowsOutOfReach(file));
  using database = Database.open(file);
  if (!database?.has('request_index')) return;
  const why = 'Its table request_index may hold the prompts, and does not say whose they are.';
  if (database.all('SELECT 1 FROM request_index LIMIT 1').length > 0)
    for (const chat of purged) chat.leave(file, why);
}

async function unseenFiles(user: string, purged: readonly Purged[]): Promise<void> {
  const unseenOf = await unseenFinder(user);
  for (const chat of purged) leaveAll([chat], unseenOf(chat.sessionId));
}

/** Each profile has a `globalStorage` of its own, which is outside the boundary. */
async function profileRules(profiles: string, purged: readonly Purged[]): Promise<TraceRule[]> {
  const search = leaveIfMentioned(purged, "Copilot keeps the chat's turns here for that profile.");
  return (await foldersOrLinksIn(profiles)).map(sessionStoreOf).flatMap((file): TraceRule[] => [
    [file, search],
    [`${file}-wal`, search],
  ]);
}

async function pastedImages(folder: string, purged: readonly PurgedChat[]): Promise<void> {
  const why = 'It may hold images pasted into the chat. VS Code drops them after 7 days.';
  for (const chat of (await exists(folder)) ? purged : []) {
    for (const file of chat.files)
      if ((await wordsIn(file, [IMAGES])).size > 0) chat.leave(folder, why);
  }
}

import type { Stats } from 'node:fs';
import path from 'node:path';
import pMap from 'p-map';
import { groupBy, sum, unique } from '../../system/collections';
import { entryAt, FILE_CONCURRENCY, foldersIn } from '../../system/files';
import { isBelow, realPathOrSame } from '../../system/paths';
import type { SessionIn, Store } from '../kit/description';
import {
  editorWindows,
  folderKey,
  globalOf,
  scopeKeyOf,
  stateOf,
  workspacesOf,
} from '../kit/editors/places';
import { workspaceUri } from '../kit/editors/workspace';
import { UNKNOWN_FOLDER } from '../kit/later-folders';
import type { Scan } from '../kit/scan';
import { entriesSeenIn, foldersOrLinksIn } from '../kit/side-places';
import { pathOfUri } from '../kit/uris';
import { readFacts } from './chat-file';
import { EMPTY_WINDOW_CHATS, scopeOf } from './places';
import { indexEntries } from './state';

export const UNINDEXED = "not in VS Code's history";
export const CHAT_NAME = /^(.+)\.jsonl?$/;
/** Larger files are read one at a time, since a single line can be most of one. */
const LARGE_FILE = 2 * 1024 * 1024;

/** A change of workspace copies a chat and keeps the original, so one chat has all files of its id. */
export interface Chat extends SessionIn {
  /** Newest first, and in each folder the log before the `.json` that it replaces. */
  files: string[];
  version?: number;
  isUnindexed?: boolean;
}

interface Folder {
  cwd?: string;
  /** Its project is on another machine, and cannot be looked for here. */
  isRemote: boolean;
  /** Absent where the index cannot be read, as when a browser keeps it. */
  indexed?: Set<string>;
}

interface ChatFile {
  sessionId: string;
  file: string;
  stats: Stats;
  folder: Folder;
}

export async function chatFolders(user: string): Promise<string[]> {
  const workspaces = await foldersIn(workspacesOf(user));
  return [
    ...workspaces.map((workspace) => path.join(workspace, 'chatSessions')),
    path.join(globalOf(user), EMPTY_WINDOW_CHATS),
    path.join(globalOf(user), 'transferredChatSessions'),
  ];
}

/** The workspaces' folders that are links out of the store, or to nowhere. */
export async function linkedWorkspaces(user: string): Promise<string[]> {
  const parent = workspacesOf(user);
  const folders = new Set(await foldersIn(parent));
  return (await foldersOrLinksIn(parent)).filter((each) => {
    if (folders.has(each)) return false;
    const target = realPathOrSame(each);
    return target === each || !isBelow(realPathOrSame(parent), target);
  });
}

export async function list(store: Store, scan: Scan): Promise<Chat[]> {
  const { env, folder: user } = store;
  const windows = await editorWindows(env).catch(() => []);
  const projects = new Map(
    windows.filter(({ project }) => project).map((each) => [scopeKeyOf(each), each.project]),
  );
  const inFolder = async (folder: string): Promise<ChatFile[]> => {
    const files: string[] = [];
    for (const entry of (await entriesSeenIn(folder)).filter(({ name }) => CHAT_NAME.test(name))) {
      const file = path.join(folder, entry.name);
      if (entry.isFile()) files.push(file);
      else if (entry.isSymbolicLink()) scan.miss(`${file} is a link, and is not followed.`);
    }
    if (files.length === 0) return [];
    const scope = scopeOf(folder);
    const uri = await workspaceUri(scope);
    const shared: Folder = {
      cwd: (uri && pathOfUri(uri, env.platform)) ?? projects.get(folderKey(scope)),
      isRemote: uri !== undefined && !uri.startsWith('file:'),
      indexed: await readIndex(scope, scan),
    };
    const describe = async (file: string): Promise<ChatFile[]> => {
      const stats = await entryAt(file);
      return stats ? [{ sessionId: path.parse(file).name, file, stats, folder: shared }] : [];
    };
    return (await pMap(files, describe, { concurrency: FILE_CONCURRENCY })).flat();
  };
  for (const link of await linkedWorkspaces(user))
    scan.miss(`${link} is a link out of the store, and is not followed.`);
  const found = await pMap(
    await chatFolders(user),
    async (folder) => (await scan.attempt(folder, () => inFolder(folder))) ?? [],
    { concurrency: FILE_CONCURRENCY },
  );

  const chats = [...groupBy(found.flat(), ({ sessionId }) => sessionId).values()].map(inOrder);
  const isLarge = ([main]: ChatFile[]): boolean => (main?.stats.size ?? 0) > LARGE_FILE;
  const read = (files: ChatFile[]): Promise<Chat[]> => readChat(store, files, scan);
  const small = chats.filter((files) => !isLarge(files));
  return [
    ...(await pMap(small, read, { concurrency: FILE_CONCURRENCY })),
    ...(await pMap(chats.filter(isLarge), read, { concurrency: 1 })),
  ].flat();
}

function inOrder(files: readonly ChatFile[]): ChatFile[] {
  const copies = [...groupBy(files, ({ folder }) => folder).values()].map((copy) =>
    copy.sort((one, other) => other.file.length - one.file.length),
  );
  const timeOf = ([main]: ChatFile[]): number => main?.stats.mtimeMs ?? 0;
  return copies.sort((one, other) => timeOf(other) - timeOf(one)).flat();
}

async function readChat(store: Store, files: ChatFile[], scan: Scan): Promise<Chat[]> {
  const { sessionId, file, stats } = files[0] as ChatFile;
  const scanned = await scan.file(file, readFacts);
  if (!scanned) return [];
  const { facts = { empty: false } } = scanned;
  const folders = unique(files.map(({ folder }) => folder));
  const projects = unique(folders.flatMap(({ cwd }) => cwd ?? []));
  const unindexed = folders.every(({ indexed }) => indexed && !indexed.has(sessionId));
  const chat = {
    sessionId,
    title: facts.title,
    cwd: projects[0] ?? null,
    usedIn: folders.map(({ cwd, isRemote }) => (isRemote ? undefined : cwd) ?? UNKNOWN_FOLDER),
    projectNames: projects.slice(1),
    updatedAt: facts.time ?? stats.mtimeMs,
    bytes: sum(files.map((each) => each.stats.size)),
    location: file,
    // Only the newest copy has been read.
    empty: facts.untouched && files.length === 1,
    // A window saves its blank chat pane too.
    isPlaceholder: true,
    lineage: facts.lineage,
    branch: facts.branch,
    labels: [
      ...(facts.empty ? ['empty'] : unindexed ? [UNINDEXED] : []),
      ...(folders.length > 1 ? [`in ${folders.length} workspaces`] : []),
    ],
    store,
    files: files.map((each) => each.file),
    version: facts.version,
    isUnindexed: unindexed && !facts.empty,
  };
  return [chat];
}

async function readIndex(scope: string, scan: Scan): Promise<Set<string> | undefined> {
  const file = stateOf(scope);
  const stats = await entryAt(file);
  if (!stats?.isFile()) return undefined;
  const wal = await entryAt(`${file}-wal`);
  const read = (): string[] => [...indexEntries(file).keys()];
  return scan.attempt(file, () => new Set(scan.remember(file, wal?.size ? wal : stats, read)));
}

import path from 'node:path';
import type { Part } from '../../model/part';
import type { Remaining } from '../../model/result';
import { readJson } from '../../system/files';
import { isObject, listAt, textAt, valueAt } from '../../system/json';
import { known } from '../../system/look';
import type { Purged, TraceRule } from '../kit/description';
import { mentionedIn } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import { foldersOrLinksIn } from '../kit/side-places';
import { namesSeenIn } from './folders';
import { stateFolderOf, type OpenCodeStore } from './places';

// OpenCode 2's terminal interface keeps its tabs in `<channel>/tui/tabs.json` of the state folder:
// one list for all folders, and one for each folder that it was started in.

const TABS_FILE = 'tabs.json';

export interface TabList {
  file: string;
  /** The keys that lead to the object that has the list. */
  at: string[];
  /** Absent for the list that all folders share. */
  cwd?: string;
  ids: string[];
}

/** One for each release channel. */
async function terminalFolders(store: OpenCodeStore): Promise<string[]> {
  return (await foldersOrLinksIn(stateFolderOf(store))).map((channel) => path.join(channel, 'tui'));
}

export function isTabsFile(file: string): boolean {
  return path.basename(file) === TABS_FILE;
}

async function tabsFiles(store: OpenCodeStore): Promise<string[]> {
  const files: string[] = [];
  for (const folder of await terminalFolders(store))
    if ((await namesSeenIn(folder)).includes(TABS_FILE)) files.push(path.join(folder, TABS_FILE));
  return files;
}

/** Throws if the file is damaged. */
async function listsIn(file: string): Promise<TabList[]> {
  const document = await readJson(file);
  if (!isObject(document)) throw new Error(`${file} is damaged`);
  const folders = Object.keys(valueAt(document, 'cwd') ?? {});
  return [undefined, ...folders].map((cwd) => {
    const at = cwd === undefined ? ['global'] : ['cwd', cwd];
    const ids = listAt(document, ...at, 'tabs').flatMap((tab) => textAt(tab, 'sessionID') ?? []);
    return { file, at, cwd, ids };
  });
}

export async function tabLists(store: OpenCodeStore): Promise<TabList[]> {
  return (await Promise.all((await tabsFiles(store)).map(listsIn))).flat();
}

/** Builds a function that finds a family's tabs. A file that cannot be read holds up no delete. */
export async function tabFinder(
  store: OpenCodeStore,
): Promise<(ids: string[]) => { parts: Part[]; left: Remaining[] }> {
  const lists = await known(() => tabLists(store));
  return (ids) => {
    if (lists.is === 'yes') return { parts: tabParts(lists.value, ids), left: [] };
    const why = `Its tab may still be there: ${lists.reason}`;
    return { parts: [], left: [{ path: stateFolderOf(store), why }] };
  };
}

function tabParts(lists: readonly TabList[], ids: string[]): Part[] {
  return lists
    .filter((list) => list.ids.some((id) => ids.includes(id)))
    .map(({ file, at }) => ({
      kind: 'entries',
      path: file,
      at: [...at, 'tabs'],
      where: { sessionID: ids },
    }));
}

/** A tab can be opened after the delete. The interface's other files are only named. */
export function terminalState(store: OpenCodeStore, purged: readonly Purged[]): TraceRule {
  const search = async (file: string): Promise<void> => {
    const holders = await mentionedIn(file, purged, ({ ids }) => ids);
    if (holders.length === 0) return;
    const lists = isTabsFile(file) && isObject(await readJson(file)) ? await listsIn(file) : [];
    for (const session of holders) {
      const parts = tabParts(lists, session.ids);
      session.remove(...parts);
      if (parts.length === 0) session.leave(file, "The terminal interface's state names it.");
    }
  };
  const rules = async (): Promise<TraceRule[]> =>
    (await terminalFolders(store)).map((folder) => eachFileIn(folder, /\.json$/, search));
  return [stateFolderOf(store), rules];
}

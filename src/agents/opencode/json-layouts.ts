import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../../system/collections';
import { unlessMissingSync } from '../../system/errors';
import { entriesOf, foldersIn } from '../../system/files';
import { readFileSync } from '../../system/fs';
import { textAt, timeAt } from '../../system/json';
import type { Sieve } from '../../system/sift';
import type { Scan } from '../kit/scan';
import { filesSeenIn, foldersSeenIn, namesSeenIn } from './folders';
import { dataOf } from './message-rows';
import { planName, type OpenCodeStore } from './places';
import { lineageOf, type Copy } from './session';

// Before the database, sessions were files. In the later layout, below `storage/`:
//   session/<project>/<id>.json, message/<id>/<message>.json, part/<message>/<part>.json
// In the earlier one, below `project/<name>/storage/session/`:
//   info/<id>.json, message/<id>/<message>.json, part/<id>/<message>/<part>.json

const INFO_FILE = /^ses_\w+\.json$/;
const LARGEST_READ = 4 * 1024 * 1024;

async function earlierRoots({ folder }: OpenCodeStore): Promise<string[]> {
  const projects = await foldersSeenIn(path.join(folder, 'project'));
  return projects.map((project) => path.join(project, 'storage', 'session'));
}

/** The folders that hold sessions' main files. */
export async function infoFolders(store: OpenCodeStore): Promise<string[]> {
  return [
    ...(await foldersSeenIn(path.join(store.folder, 'storage', 'session'))),
    ...(await earlierRoots(store)).map((root) => path.join(root, 'info')),
  ];
}

export async function infoFilesIn(folder: string): Promise<string[]> {
  return (await filesSeenIn(folder)).filter((file) => INFO_FILE.test(path.basename(file)));
}

export function idOf(file: string): string {
  return path.basename(file, '.json');
}

export function isInfoFile(file: string): boolean {
  const isInSessions = path.basename(path.resolve(file, '..', '..')) === 'session';
  const folder = path.basename(path.dirname(file));
  return isInSessions && folder !== 'share' && INFO_FILE.test(path.basename(file));
}

function isEarlier(infoFile: string): boolean {
  return path.basename(path.dirname(infoFile)) === 'info';
}

function rootOf(infoFile: string): string {
  return path.resolve(infoFile, isEarlier(infoFile) ? '../..' : '../../..');
}

export function messageFolderOf(infoFile: string): string {
  return path.join(rootOf(infoFile), 'message', idOf(infoFile));
}

export function partFolderOf(infoFile: string, messageFile: string): string {
  const session = isEarlier(infoFile) ? idOf(infoFile) : '';
  return path.join(rootOf(infoFile), 'part', session, idOf(messageFile));
}

export function isMessageFile(file: string): boolean {
  return /^msg_\w+\.json$/.test(path.basename(file));
}

/** Synchronous, since a session has a small file for each part of each message. */
export function readRecord(file: string, largest: number, sieve?: Sieve): unknown {
  return unlessMissingSync(() => {
    const stats = fs.lstatSync(file);
    return stats.isFile() && stats.size <= largest ? dataOf(readFileSync(file), sieve) : undefined;
  });
}

export async function readInfoFile(file: string, scan: Scan): Promise<Copy | undefined> {
  const scanned = await scan.file(file, () => {
    const info = readRecord(file, LARGEST_READ);
    const folder = messageFolderOf(file);
    const names = unlessMissingSync(() => fs.readdirSync(folder)) ?? [];
    const [prompt, reply] = names
      .sort()
      .slice(0, 2)
      .map((name) => readRecord(path.join(folder, name), LARGEST_READ));
    const parentId = textAt(info, 'parentID');
    return {
      title: textAt(info, 'title'),
      cwd: textAt(info, 'directory') ?? textAt(reply, 'path', 'cwd') ?? null,
      updatedAt: timeAt(info, 'time', 'updated'),
      lineage: lineageOf(timeAt(prompt, 'time', 'created'), parentId),
      parentId,
      version: textAt(info, 'version'),
      plan: planName(timeAt(info, 'time', 'created'), textAt(info, 'slug')),
    };
  });
  if (!scanned) return undefined;
  const { facts, bytes, modifiedAt } = scanned;
  const session = { sessionId: idOf(file), title: undefined, cwd: null, bytes, location: file };
  return { ...session, ...facts, updatedAt: facts?.updatedAt ?? modifiedAt, labels: ['legacy'] };
}

/** The files and folders named after each session: its messages, diff, todos and share, and plugins' own. */
export async function sideFilesById(store: OpenCodeStore): Promise<Map<string, string[]>> {
  const storage = path.join(store.folder, 'storage');
  const sharedParts = path.join(storage, 'part');
  const named: string[] = [];
  for (const root of [storage, ...(await earlierRoots(store))]) {
    for (const folder of await foldersIn(root)) {
      if (folder === sharedParts || path.basename(folder) === 'info') continue;
      for (const { name } of await entriesOf(folder))
        if (name.startsWith('ses_')) named.push(path.join(folder, name));
    }
  }
  return groupBy(named, idOf);
}

/** Builds a function that finds a session's side files, and the folders of its messages' parts. */
export async function sideFileFinder(
  store: OpenCodeStore,
): Promise<(id: string) => Promise<string[]>> {
  const storage = path.join(store.folder, 'storage');
  const [sharedParts, messages] = [path.join(storage, 'part'), path.join(storage, 'message')];
  const byId = await sideFilesById(store);
  let partNames: Set<string> | undefined;
  return async (id) => {
    const own = byId.get(id) ?? [];
    const folder = own.find((each) => path.dirname(each) === messages);
    if (!folder) return own;
    const present = (partNames ??= new Set(await namesSeenIn(sharedParts)));
    const names = (await namesSeenIn(folder)).filter(isMessageFile).map(idOf);
    const parts = names.filter((name) => present.has(name));
    return [...own, ...parts.map((name) => path.join(sharedParts, name))];
  };
}

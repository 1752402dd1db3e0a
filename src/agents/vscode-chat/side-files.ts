import path from 'node:path';
import pMap from 'p-map';
import { groupBy, unique } from '../../system/collections';
import { FILE_CONCURRENCY, foldersIn, namesIn } from '../../system/files';
import { globalOf, withoutHostSuffix, workspacesOf } from '../kit/editors/places';

const EDITS = 'chatEditingSessions';
const TOOL_OUTPUT = 'chat-session-resources';
const TRANSCRIPTS = 'transcripts';
const COPILOT = 'github.copilot-chat';

type Names = (sessionId: string) => string[];
const byId: Names = (id) => [id];
const byBase64: Names = (id) =>
  unique([Buffer.from(id).toString('base64'), Buffer.from(id).toString('base64url')]);

const COPILOT_FOLDERS: [folder: string, names: Names][] = [
  [TRANSCRIPTS, (id) => [`${id}.jsonl`]],
  ['debug-logs', byId],
  [TOOL_OUTPUT, byId],
  [path.join('memory-tool', 'memories'), byBase64],
];

export interface SideFiles {
  /** They need not be beside the chat: an empty window has a storage folder of its own. */
  of(sessionId: string): string[];
  /** The ids that have a folder of edits. */
  edited: string[];
}

export async function scopesOf(user: string): Promise<string[]> {
  return [...(await foldersIn(workspacesOf(user))), globalOf(user)];
}

/** Reads every workspace's side folders once. */
export async function readSideFiles(user: string): Promise<SideFiles> {
  const found = await pMap(await scopesOf(user), sideFilesIn, { concurrency: FILE_CONCURRENCY });
  const indexes = [...groupBy(found.flat(), ({ names }) => names)].map(([names, files]) => ({
    names,
    byName: groupBy(files, ({ file }) => path.basename(file)),
  }));
  return {
    of: (sessionId) =>
      indexes
        .flatMap(({ names, byName }) => names(sessionId).flatMap((name) => byName.get(name) ?? []))
        .map(({ file }) => file),
    edited: found.flat().flatMap(({ file }) => (isEdits(file) ? path.basename(file) : [])),
  };
}

/** The folders of a scope that hold side files, with those that lead to them. */
export async function sideFoldersIn(scope: string): Promise<string[]> {
  const folders = (await foldersByName(scope)).map(([folder]) => folder);
  const parents = folders.map((folder) => path.dirname(folder)).filter((each) => each !== '.');
  return unique([...parents, ...folders]).map((folder) => path.join(scope, folder));
}

async function foldersByName(scope: string): Promise<[folder: string, names: Names][]> {
  return (await namesIn(scope)).flatMap((name): [string, Names][] => {
    if (name === EDITS) return [[name, byId]];
    if (name.toLowerCase() !== COPILOT) return [];
    return COPILOT_FOLDERS.map(([folder, names]) => [path.join(name, folder), names]);
  });
}

async function sideFilesIn(scope: string): Promise<{ file: string; names: Names }[]> {
  const lists = (await foldersByName(scope)).map(async ([folder, names]) =>
    (await namesIn(path.join(scope, folder))).map((name) => ({
      file: path.join(scope, folder, name),
      names,
    })),
  );
  return (await Promise.all(lists)).flat();
}

/** The scopes in which these paths show that a chat was edited, and so may have records. */
export function scopesWithEdits(paths: readonly string[]): string[] {
  return paths.filter(isEdits).map((each) => withoutHostSuffix(path.resolve(each, '..', '..')));
}

export function isEdits(sideFile: string): boolean {
  return path.basename(path.dirname(sideFile)) === EDITS;
}

export function isToolOutput(sideFile: string): boolean {
  return path.basename(path.dirname(sideFile)) === TOOL_OUTPUT;
}

/** Copilot's own copy of the conversation. */
export function isTranscript(sideFile: string): boolean {
  return path.basename(path.dirname(sideFile)) === TRANSCRIPTS;
}

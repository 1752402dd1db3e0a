import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../../system/collections';
import { openWindows, windowsFolder } from '../../../system/editor-windows';
import {
  configHome,
  localAppData,
  pathFromVariable,
  xdgDataHome,
  type EditorStorage,
  type Environment,
  type Machine,
} from '../../../system/environment';
import { readFileSync } from '../../../system/fs';
import { parseJson, textAt } from '../../../system/json';
import { projectKey, realPathOrSame } from '../../../system/paths';

const DESKTOP_EDITIONS = ['Code', 'Code - Insiders', 'VSCodium', 'VSCodium - Insiders'];
const REMOTE_SERVERS = ['.vscode-server', '.vscode-server-insiders', '.vscodium-server'];
/** They run VS Code's extensions, but have a chat of their own. */
const FORKS = ['Cursor', 'Windsurf'];
const FORKS_SERVERS = ['.cursor-server', '.windsurf-server'];

// A scope is the folder whose state a window loads: its workspace's in `workspaceStorage`, or
// `globalStorage` for an empty window.

export const workspacesOf = (user: string): string => path.join(user, 'workspaceStorage');
export const globalOf = (user: string): string => path.join(user, 'globalStorage');

/** The `User` folder of a scope. */
export function userOf(scope: string): string {
  const parent = path.dirname(scope);
  return path.basename(scope) === 'globalStorage' ? parent : path.dirname(parent);
}

export const stateOf = (scope: string): string => path.join(scope, 'state.vscdb');
export const backupOf = (scope: string): string => `${stateOf(scope)}.backup`;

export function isStateFile(file: string): boolean {
  return /^state\.vscdb(\.backup)?$/.test(path.basename(file));
}

/** Equal for two spellings of a folder. */
export const folderKey = (folder: string): string => projectKey(realPathOrSame(folder));

/** On a server, a second extension host of a workspace gets `<hash>-1`. The chats stay in `<hash>`. */
export function withoutHostSuffix(workspace: string): string {
  return workspace.replace(/(?<=[0-9a-f])-\d+$/, '');
}

/** The key of the scope that a window keeps its chats in. */
export function scopeKeyOf({ userFolder, workspaceFolder }: EditorStorage): string {
  return folderKey(workspaceFolder ? withoutHostSuffix(workspaceFolder) : globalOf(userFolder));
}

/** The window that we run in, and those that have announced themselves. */
export async function editorWindows(env: Environment): Promise<EditorStorage[]> {
  const announced = (await openWindows(env)).flatMap(({ editor }) => editor ?? []);
  return env.editor ? [env.editor, ...announced] : announced;
}

/** The `User` folder of every edition that may be here. */
export function userFolders(env: Machine): [string, ...string[]] {
  const portable = pathFromVariable(env, 'VSCODE_PORTABLE');
  const applicationData = [pathFromVariable(env, 'VSCODE_APPDATA') ?? [], configHome(env)].flat();
  const servers = [
    pathFromVariable(env, 'VSCODE_AGENT_FOLDER') ?? [],
    REMOTE_SERVERS.map((name) => path.join(env.home, name)),
  ].flat();
  const dataFolders = [
    ...(portable ? [path.join(portable, 'user-data')] : []),
    ...applicationData.flatMap((folder) => DESKTOP_EDITIONS.map((name) => path.join(folder, name))),
    ...codeServerFolders(env),
    ...servers.map((server) => path.join(server, 'data')),
  ];
  return [
    ...dataFolders.map((folder) => path.join(folder, 'User')),

    ...(env.editor ? [env.editor.userFolder] : []),
    ...announcedUserFolders(env),
  ] as [string, ...string[]];
}

/** As `userFolders`, with the forks of VS Code. */
export function userFoldersWithForks(env: Machine): string[] {
  const forks = [
    ...FORKS.map((name) => path.join(configHome(env), name)),
    ...FORKS_SERVERS.map((name) => path.join(env.home, name, 'data')),
  ];
  return unique([...userFolders(env), ...forks.map((folder) => path.join(folder, 'User'))]);
}

function codeServerFolders(env: Machine): string[] {
  const onWindows =
    env.platform === 'win32' ? [path.join(localAppData(env), 'code-server', 'Data')] : [];
  return [path.join(xdgDataHome(env), 'code-server'), ...onWindows];
}

/** People name either the `User` folder or what they pass as `--user-data-dir`. */
export function asUserFolder(root: string): string {
  const isUser = path.basename(root) === 'User' || fs.existsSync(workspacesOf(root));
  return isUser ? root : path.join(root, 'User');
}

/** Not through `openWindows`: recovery asks for the boundary synchronously, before any listing. */
function announcedUserFolders(env: Machine): string[] {
  const folder = windowsFolder(env);
  const names = orNothing(() => fs.readdirSync(folder)) ?? [];
  return names
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => {
      const text = orNothing(() => readFileSync(path.join(folder, name), 'utf8'));
      const user = textAt(parseJson(text ?? ''), 'editor', 'userFolder');
      return user && path.isAbsolute(user) ? path.resolve(user) : [];
    });
}

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

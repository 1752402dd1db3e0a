import path from 'node:path';
import { entryAt, readJson } from '../../../system/files';
import { isObject, listAt, textAt, valueAt } from '../../../system/json';
import type { Store } from '../description';
import { globalOf } from './places';

/** VS Code itself takes over a lock of this age. */
const STALE_LOCK_MS = 10 * 60_000;
const CODE_SERVER = /^(?:\S*node\S* +(?:-\S+ +)*)?\S*code-server(?:[\\/](?:lib|out|bin)\b| |$)/;

/** Whether a `vscode.lock` (`{pid}`) or a `code.lock` (a bare pid) is held, or may be. */
export async function isHeld(
  { env, processes }: Store,
  user: string,
  lock: string,
): Promise<boolean> {
  const stats = await entryAt(lock);
  if (!stats) return false;
  const content = await readJson(lock).catch(() => undefined);
  const pid = valueAt(content, 'pid') ?? content;
  if (typeof pid === 'number') return (await processes.find(pid, stats.mtimeMs)).is !== 'no';
  // It does not say whose it is, so it may be that of any process of this edition.
  if (env.now().getTime() - stats.mtimeMs < STALE_LOCK_MS) return true;
  return (await processes.all()).some(({ commandLine }) => servesUser(commandLine, user));
}

/** Whether a command line is one of the editor that keeps its state in this `User` folder. */
export function servesUser(commandLine: string, user: string): boolean {
  const spelled = (text: string): string => text.replaceAll('\\', '/').toLowerCase();
  const [command, data] = [spelled(commandLine), spelled(path.dirname(user))];
  // Electron passes this option to each of its helper processes.
  const given = /--user-data-dir[= ]"?(.*)/.exec(command)?.[1];
  // Paths are not quoted, and "Code" is the start of "Code - Insiders".
  if (given?.startsWith(data)) return /^\/?(?:"|$| (?!- ))/.test(given.slice(data.length));
  if (given !== undefined) return false;
  if (/\/code-server(?:\/data)?$/.test(data)) return CODE_SERVER.test(command);
  return (
    command.includes('server-main') &&
    command.includes(`${path.posix.dirname(data)}/`) &&
    data.endsWith('/data')
  );
}

/** The URIs and ids of the workspaces that a desktop edition has recorded as open, if it can be read. */
export async function recordedAsOpen(user: string): Promise<Set<string> | undefined> {
  const record = await readJson(path.join(globalOf(user), 'storage.json'));
  if (!['windowsState', 'backupWorkspaces'].some((key) => isObject(valueAt(record, key))))
    return undefined;
  const windows = [
    valueAt(record, 'windowsState', 'lastActiveWindow'),
    ...listAt(record, 'windowsState', 'openedWindows'),
    ...listAt(record, 'backupWorkspaces', 'folders'),
    ...listAt(record, 'backupWorkspaces', 'workspaces'),
  ];
  const fields = [['folder'], ['folderUri'], ['id'], ['workspaceIdentifier', 'id']];
  return new Set(windows.flatMap((each) => fields.flatMap((keys) => textAt(each, ...keys) ?? [])));
}

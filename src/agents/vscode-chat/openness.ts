import path from 'node:path';
import { memoize } from '../../system/collections';
import type { Environment } from '../../system/environment';
import { messageOf } from '../../system/errors';
import { exists, foldersIn } from '../../system/files';
import { realPathOrSame } from '../../system/paths';
import { processTable } from '../../system/processes';
import { isHeld, recordedAsOpen, servesUser } from './edition';
import { openByLsof, openStateFiles } from './open-files';
import {
  editorWindows,
  folderKey,
  globalOf,
  scopeKeyOf,
  userOf,
  withoutHostSuffix,
  workspacesOf,
} from './places';
import { stateOf } from './state';
import { workspaceUri } from './workspace';

/** Why a scope counts as open, or `undefined` if it is closed. */
export type WhyOpen = (scope: string) => Promise<string | undefined>;

/** An empty window's own storage folder is named after the time at which it opened. */
const EMPTY_WINDOW = /^(?:\d{13}|ext-dev|empty-window)$/;

function once<T>(compute: () => T): () => T {
  const known = memoize<undefined, T>(compute);
  return () => known(undefined);
}

/** One look at the machine: each sign is read when first needed, and only once. */
export function observe(env: Environment): WhyOpen {
  const windows = once(() => editorWindows(env));
  const programs = once(() => processTable(env).all());
  const openFiles = once(() =>
    env.platform === 'linux' ? openStateFiles() : new Map<string, number>(),
  );
  const holderOf = (scope: string): number | undefined =>
    openFiles().get(realPathOrSame(stateOf(scope)));
  const workspaces = memoize((user: string) => foldersIn(workspacesOf(user)));
  const recorded = memoize(recordedAsOpen);
  const listedByLsof = memoize(async (user: string) =>
    openByLsof(env, (await workspaces(user)).map(stateOf)),
  );

  const locked = memoize(async (user: string) => {
    const all = await workspaces(user);
    const held = await Promise.all(
      all.map((folder) => isHeld(path.join(folder, 'vscode.lock'), programs, env.now())),
    );
    return new Set(all.filter((_, index) => held[index]).map(withoutHostSuffix));
  });

  const isRunning = memoize(
    async (user: string) =>
      (await windows()).some(({ userFolder }) => folderKey(userFolder) === folderKey(user)) ||
      (await isHeld(path.join(path.dirname(user), 'code.lock'), programs, env.now())) ||
      (await locked(user)).size > 0 ||
      holderOf(globalOf(user)) !== undefined ||
      (await programs()).some(({ commandLine }) => servesUser(commandLine, user)),
  );

  const whyOpen: WhyOpen = async (scope) => {
    const [user, name] = [userOf(scope), path.basename(scope)];
    if (scope === globalOf(user) || EMPTY_WINDOW.test(name)) {
      return (await isRunning(user)) ? 'VS Code is running' : undefined;
    }
    const key = folderKey(scope);
    if ((await windows()).some((window) => scopeKeyOf(window) === key)) {
      return 'a window has its workspace open';
    }
    if ((await locked(user)).has(scope)) return "a window holds its workspace's lock";
    const pid = holderOf(scope);
    if (pid) return `process ${pid} has its workspace's state open`;

    // A server keeps no state of its own, and its locks have told all.
    if (!(await exists(stateOf(scope))) || !(await isRunning(user))) return undefined;
    const open = await recorded(user);
    if (!open) return 'VS Code is running, and does not say which workspaces it has open';
    if (open.has(name) || open.has((await workspaceUri(scope)) ?? name)) {
      return 'VS Code is running, and names its workspace as open';
    }
    const hasLsof = env.platform !== 'linux' && env.platform !== 'win32';
    return hasLsof && (await listedByLsof(user)).has(stateOf(scope))
      ? "its workspace's state is in use"
      : undefined;
  };

  return memoize((scope) =>
    whyOpen(scope).catch(
      (error: unknown) => `it cannot be told whether its workspace is open (${messageOf(error)})`,
    ),
  );
}

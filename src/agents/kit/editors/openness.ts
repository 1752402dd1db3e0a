import fs from 'node:fs';
import path from 'node:path';
import { memoize, once } from '../../../system/collections';
import { uncheckedWindows } from '../../../system/editor-windows';
import { messageOf } from '../../../system/errors';
import { exists, foldersIn } from '../../../system/files';
import { realPathOrSame } from '../../../system/paths';
import { flockHolders } from '../../../system/processes/flocks';
import { holdersOfFiles } from '../../../system/processes/open-files';
import type { Store } from '../description';
import { isHeld, recordedAsOpen, servesUser } from './edition';
import {
  editorWindows,
  folderKey,
  globalOf,
  isStateFile,
  scopeKeyOf,
  stateOf,
  userOf,
  withoutHostSuffix,
  workspacesOf,
} from './places';
import { workspaceUri } from './workspace';

type WhyOpen = (scope: string) => Promise<string | undefined>;

/** An empty window's own storage folder is named after the time at which it opened. */
const EMPTY_WINDOW = /^(?:\d{13}|ext-dev|empty-window)$/;

/** Why a scope, in any store, counts as open. `undefined` if it is closed. */
export function whyOpen(store: Store, scope: string): Promise<string | undefined> {
  return store.processes.remember(observe, () => observe(store))(scope);
}

/** One look at the machine: each sign is read when first needed, and only once. */
function observe(store: Store): WhyOpen {
  const { env, processes } = store;
  const windows = once(() => editorWindows(env));
  const unchecked = once(() => uncheckedWindows(env));
  const openFiles = once(() =>
    env.platform === 'linux' ? holdersOfFiles(isStateFile) : new Map<string, number>(),
  );
  const holderOf = (scope: string): number | undefined =>
    openFiles().get(realPathOrSame(stateOf(scope)));
  const workspaces = memoize((user: string) => foldersIn(workspacesOf(user)));
  const recorded = memoize(recordedAsOpen);
  const listedByLsof = memoize(async (user: string) =>
    openByLsof(store, (await workspaces(user)).map(stateOf)),
  );

  const locked = memoize(async (user: string) => {
    const held = new Set<string>();
    for (const folder of await workspaces(user))
      if (await isHeld(store, user, path.join(folder, 'vscode.lock')).catch(() => true))
        held.add(withoutHostSuffix(folder));
    return held;
  });

  const isRunning = memoize(
    async (user: string) =>
      (await windows()).some(({ userFolder }) => folderKey(userFolder) === folderKey(user)) ||
      (await isHeld(store, user, path.join(path.dirname(user), 'code.lock'))) ||
      (await locked(user)).size > 0 ||
      holderOf(globalOf(user)) !== undefined ||
      (await processes.all()).some(({ commandLine }) => servesUser(commandLine, user)),
  );

  const reasonFor: WhyOpen = async (scope) => {
    const [user, name] = [userOf(scope), path.basename(scope)];
    const [key, isShared] = [folderKey(scope), scope === globalOf(user) || EMPTY_WINDOW.test(name)];
    const announced = (await unchecked()).find(
      ({ editor }) =>
        !editor ||
        (isShared ? folderKey(editor.userFolder) === folderKey(user) : scopeKeyOf(editor) === key),
    );
    if (announced)
      return `a window that cannot be checked from here may have it open (if that is closed, remove ${announced.file})`;
    if (isShared) return (await isRunning(user)) ? 'VS Code is running' : undefined;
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
    const uri = await workspaceUri(scope);
    if (open.has(name) || open.has(uri ?? name)) {
      return 'VS Code is running, and names its workspace as open';
    }
    if (uri === undefined && open.size > 0)
      return 'VS Code is running, and nothing says which workspace this is';
    const hasLsof = env.platform !== 'linux' && env.platform !== 'win32';
    return hasLsof && (await listedByLsof(user)).has(stateOf(scope))
      ? "its workspace's state is in use"
      : undefined;
  };

  return memoize((scope) =>
    reasonFor(scope).catch(
      (error: unknown) => `it cannot be told whether its workspace is open (${messageOf(error)})`,
    ),
  );
}

/** Those of the files that `lsof` finds open in another process, or cannot tell about. */
async function openByLsof(store: Store, files: readonly string[]): Promise<Set<string>> {
  const holders = await flockHolders(
    store,
    files.filter((file) => fs.existsSync(file)),
  );
  return new Set([...holders].flatMap(([file, pid]) => (pid === process.pid ? [] : file)));
}

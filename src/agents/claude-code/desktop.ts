import path from 'node:path';
import { configHome, localAppData, type Machine } from '../../system/environment';
import { unlessMissing } from '../../system/errors';
import { exists } from '../../system/files';
import { fs } from '../../system/fs';
import { isThisHost } from '../../system/hosts';
import { known } from '../../system/look';
import type { Store } from '../kit/description';

// Claude Desktop runs Claude Code on the usual store, and keeps a sidebar of its own.

export const DESKTOP_NAME = 'Claude Desktop';

/** The app on macOS, from either Windows installer, and as it is packaged for Linux. */
export const DESKTOP_APP = new RegExp(
  [
    String.raw`^/(?:(?! [-/]).)*/Claude\.app/Contents/MacOS/Claude(?:\s|$)`,
    String.raw`^"?[a-z]:[^"]*\\(?:AnthropicClaude|WindowsApps\\Claude_[^\\]*)\\(?:app[^\\]*\\)?claude\.exe`,
    String.raw`^(?:\S*/)?claude-desktop[\w-]*(?:/\S*)?(?:\s|$)`,
    String.raw`^\S*electron\S*\s.*claude-desktop\S*/app\.asar`,
  ].join('|'),
  'i',
);

function appDataFolders(machine: Machine): string[] {
  if (machine.platform !== 'win32') return [configHome(machine)];
  const packaged = path.join(localAppData(machine), 'Packages', 'Claude_pzs8sxrjxfjjc');
  return [configHome(machine), path.join(packaged, 'LocalCache', 'Roaming')];
}

/** They hold `<account>/<organization>/local_<uuid>.json`. Nothing else of the app's is ever written. */
export function sidebarFolders(machine: Machine): string[] {
  return appDataFolders(machine).flatMap((folder) =>
    ['Claude', 'Claude-3p'].map((name) => path.join(folder, name, 'claude-code-sessions')),
  );
}

/** A running app writes its records back from memory. `undefined` only if it is known to be closed. */
export async function whyDesktopMayRun(store: Store): Promise<string | undefined> {
  const runs = await known(async () => {
    if ((await store.processes.programs(DESKTOP_APP)).length > 0) return true;
    for (const folder of sidebarFolders(store.env))
      if (await isProfileLocked(store, path.dirname(folder))) return true;
    return false;
  });
  if (runs.is === 'unknown') return `${DESKTOP_NAME} may be running (${runs.reason})`;
  return runs.value ? `${DESKTOP_NAME} is running` : undefined;
}

/** Electron's lock shows an app under any name, and one on another host that shares this home. */
async function isProfileLocked({ env, processes }: Store, profile: string): Promise<boolean> {
  // Windows removes this file when its holder ends.
  if (env.platform === 'win32') return exists(path.join(profile, 'lockfile'));
  const lock = path.join(profile, 'SingletonLock');
  const holder = await unlessMissing(fs.readlink(lock));
  if (holder === undefined) return false;
  const [, host, pid] = /^(.*)-(\d+)$/.exec(holder) ?? [];
  if (!isThisHost(env, host)) throw new Error(`${lock} is held by ${holder}`);
  const found = await processes.find(Number(pid), (await fs.lstat(lock)).mtimeMs);
  if (found.is === 'unknown') throw new Error(found.reason);
  return found.is === 'yes';
}

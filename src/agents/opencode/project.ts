import { createHash } from 'node:crypto';
import path from 'node:path';
import type { Step } from '../../model/moving';
import type { Machine } from '../../system/environment';
import { exists } from '../../system/files';
import { Checkout } from '../../system/git';
import { textAt, type JsonObject } from '../../system/json';
import { isLocalPath, parentsOf } from '../../system/paths';
import { readIfThere } from '../../system/presence';
import { mayBeGone } from '../kit/later-folders';
import type { MainTable } from './tables';

// OpenCode lists the sessions of the project that it works out from the folder in which it is started.

const OUTSIDE_GIT = 'global';

export interface Repository {
  id: string;
  top: string;
}

export interface Membership {
  /** For the session's row. */
  set: { project_id: string; directory: string; path: string };
  /** Gives the database that project, if it lacks it. */
  project: Omit<Extract<Step, { does: 'add-row' }>, 'path'>;
}

const sha1 = (text: string): string => createHash('sha1').update(text).digest('hex');
const idOfFolder = (folder: string): string => sha1(`directory:${folder}`);

/** `null` for a folder outside git, and `undefined` for one that is not there to tell. */
export async function repositoryOf(
  machine: Machine,
  folder: string,
): Promise<Repository | null | undefined> {
  if (!isLocalPath(folder) || mayBeGone(folder)) return undefined;
  for (const top of [folder, ...parentsOf(folder)]) {
    if (!(await exists(path.join(top, '.git')))) continue;
    const checkout = await Checkout.open(machine, top);
    const remote = remoteName(await checkout.git(['config', '--get', 'remote.origin.url'], 1));
    const noted = readIfThere(path.join(await checkout.pathOf('--git-common-dir'), 'opencode'));
    const roots = async (): Promise<string[]> =>
      (await checkout.git(['rev-list', '--max-parents=0', '--ignore-missing', 'HEAD', '--'])).match(
        /\w+/g,
      ) ?? [];
    const id = remote ? sha1(`git-remote:${remote}`) : noted?.trim() || (await roots()).sort()[0];
    return { id: id ?? OUTSIDE_GIT, top };
  }
  return null;
}

/** The same for a repository's HTTPS and SSH addresses. One on this machine has none. */
function remoteName(address: string): string | undefined {
  const url = URL.canParse(address.trim()) ? new URL(address.trim()) : undefined;
  const [, host = '', place = ''] = url
    ? [url, url.protocol === 'file:' ? '' : url.hostname, url.pathname]
    : (/^(?:[^@/:]+@)?([^/:]+):(.+)$/.exec(address.trim()) ?? []);
  const name = place.replace(/^\/+|(?:\.git)?\/*$/g, '');
  return host && name ? `${host.toLowerCase()}/${name}` : undefined;
}

/** What the session with this row becomes in another folder. */
export function membershipIn(
  directory: string,
  found: Repository | null | undefined,
  table: MainTable,
  row: JsonObject,
): Membership {
  const repository = found === undefined ? formerRepository(directory, row) : found;
  const { id, top } =
    repository ??
    (table === 'session'
      ? { id: OUTSIDE_GIT, top: path.parse(directory).root }
      : { id: idOfFolder(directory), top: directory });
  const time = Number(row.time_created) || 0;
  const facts = { time_created: time, time_updated: time, sandboxes: '[]' };
  const worktree = id === OUTSIDE_GIT && !repository ? '/' : top;
  return {
    set: {
      project_id: id,
      directory,
      path: path.relative(top, directory).replaceAll(path.sep, '/'),
    },
    project: {
      does: 'add-row',
      table: 'project',
      row: { id, worktree, ...(repository && { vcs: 'git' }), ...facts },
    },
  };
}

/** A repository keeps its id wherever it is, so the row tells it while the folder is missing. */
function formerRepository(directory: string, row: JsonObject): Repository | null {
  const id = textAt(row, 'project_id') ?? '';
  if (!/^[0-9a-f]{40,64}$/.test(id) || id === idOfFolder(String(row.directory))) return null;
  const depth = textAt(row, 'path')?.split('/').length ?? 0;
  return { id, top: [directory, ...parentsOf(directory)][depth] ?? directory };
}

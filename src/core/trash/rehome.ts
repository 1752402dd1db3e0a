import fs from 'node:fs';
import path from 'node:path';
import type { Agent, Setting } from '../../model/agent';
import type { Part } from '../../model/part';
import type { Remaining } from '../../model/result';
import type { Machine } from '../../system/environment';
import { parseJson, textAt } from '../../system/json';
import { followMove, followMoves, namesBelow } from '../../system/moved-paths';
import { projectKey, projectName, realPathOrSame } from '../../system/paths';
import { readIfThere } from '../../system/presence';
import { withPaths } from '../parts/traits';

// A registry that was copied to another user has records full of the first user's paths. They are
// read as if this user had made them. The files are not corrected, since both may use one registry.

/** Whoever reads the records. */
export interface User {
  env: Machine;
  /** The registry's. */
  home: string;
  agents: readonly Agent[];
}

/** What a record says of the stores that its session was in. */
interface Homed {
  agent: string;
  location?: string;
  roots?: string[];
  setting?: Setting;
}

export interface Rehoming {
  /** From the other user's folders to ours. */
  moves: [from: string, to: string][];
  /** What the record's file says. */
  stored: Omit<Homed, 'agent'>;
}

export function followerOf({ moves }: Rehoming): (target: string) => string {
  return (target) => followMoves(moves, target) ?? target;
}

export function rehomedPart(part: Part, rehoming: Rehoming): Part {
  return withPaths(part, followerOf(rehoming));
}

/** Named even if it is not here, since it may be on the other user's machine. */
export function formerStoreOf({ rehoming }: { rehoming?: Rehoming }): Remaining[] {
  const store = rehoming?.stored.setting?.store ?? rehoming?.stored.location;
  if (!rehoming || store === undefined || followerOf(rehoming)(store) === store) return [];
  const why =
    'It was deleted from there, in another home. If that was copied and not moved, it may still hold some of its text.';
  return [{ path: store, why }];
}

/** The record with this user's stores, or `undefined` if they are its own. */
export function rehome<R extends Homed>(
  { env, agents }: User,
  record: R,
  formerHome = record.setting?.home,
): (R & { rehoming: Rehoming }) | undefined {
  if (formerHome === undefined || formerHome === env.home) return undefined;
  if (projectKey(realPathOrSame(formerHome)) === projectKey(realPathOrSame(env.home)))
    return undefined;
  const { location, roots, setting } = record;
  const agent = agents.find(({ id }) => id === record.agent);
  const moves: Rehoming['moves'] = [[formerHome, env.home]];
  if (agent) moves.push(...storeMoves(agent, record, formerHome, env.home));
  if (setting) moves.push([setting.tmpdir, env.tmpdir]);
  // What is ours already stays, also where it lies in a temp folder that both users have.
  moves.push([env.home, env.home]);
  const rehoming = { moves, stored: { location, roots, setting } };
  const follow = followerOf(rehoming);
  const ours = agent?.stores.setting(location === undefined ? '' : follow(location));
  return {
    ...record,
    ...(location !== undefined && { location: follow(location) }),
    // What lies outside both the home and the store is the other user's for all we know.
    ...(roots && { roots: roots.flatMap((root) => followMoves(moves, root) ?? []) }),
    ...(setting && { setting: ours && { ...ours, store: follow(setting.store) } }),
    rehoming,
  };
}

function storeMoves(
  { stores }: Agent,
  { roots = [], setting }: Homed,
  formerHome: string,
  home: string,
): Rehoming['moves'] {
  const moves: Rehoming['moves'] = [];
  const store = setting?.store;
  if (store !== undefined) {
    const like = followMove(formerHome, home, store);
    const isOurs = (folder = ''): boolean => stores.folders.includes(folder);
    const ours = [like, store].find(isOurs) ?? (isCopiedToo(like) ? like : stores.folders[0]);
    if (ours !== undefined) moves.push([store, ours]);
  }
  // Such as a temp folder that is named after the user's number.
  const shapeOf = (root: string): string => projectName(root).replace(/-\d+$/, '-');
  for (const root of roots.filter((each) => /-\d+$/.test(each))) {
    const ours = stores.boundary.find((each) => shapeOf(each) === shapeOf(root));
    if (ours !== undefined && !namesBelow(root, store ?? '')) moves.push([root, ours]);
  }
  return moves;
}

function isCopiedToo(folder: string | undefined): folder is string {
  return folder !== undefined && fs.existsSync(folder);
}

/**
 * Release 0.1.0 recorded no home, and a rebuilt tombstone has none. But `trash.json` names the registry,
 * which usually lay directly in it.
 */
export function homeAround(user: User, payload: string, location: string): string | undefined {
  let registry: string | undefined;
  try {
    registry = textAt(parseJson(readIfThere(path.join(payload, 'trash.json')) ?? ''), 'registry');
  } catch {
    return undefined;
  }
  const home = /^(.+)[\\/]\.session-registry$/.exec(registry ?? '')?.[1];
  return registry !== user.home && home && namesBelow(home, location) ? home : undefined;
}

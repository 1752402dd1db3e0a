import path from 'node:path';
import type { Agent } from '../../model/agent';
import { unique } from '../../system/collections';
import { entriesOf } from '../../system/files';
import { known } from '../../system/look';
import { isBelow, realPathOrSame } from '../../system/paths';
import { walk } from '../../system/trees';
import type { Context } from '../context';
import { storeTrashFolder } from '../trash/site';

/** A shorter id would be found in names that have nothing to do with it. */
const SHORTEST_ID = 8;
const DEEPEST = 6;
const FEW_IDS = 32;
/** Code, which is large and is nobody's session. */
const PASSED_OVER = new Set(['node_modules', '.git', path.basename(storeTrashFolder(''))]);

export interface IdNames {
  /** The outermost files and folders whose name holds each id. */
  byId: Map<string, string[]>;
  /** The folders that could not be read, each with its error. */
  unseen: Map<string, unknown>;
}

/** Looks through an agent's stores, by name alone, for whatever belongs to these sessions. */
export async function findIdNames(
  { env }: Context,
  agent: Agent,
  ids: readonly string[],
): Promise<IdNames> {
  const found: IdNames = { byId: new Map(), unseen: new Map() };
  const wanted = new Set(ids.filter(({ length }) => length >= SHORTEST_ID));
  if (wanted.size === 0) return found;
  const idIn = idFinder(wanted);
  const visited = new Set<string>();
  const visit = async (folder: string, depth: number): Promise<void> => {
    if (visited.has(folder)) return;
    visited.add(folder);
    const entries = await entriesOf(folder).catch(
      (error: unknown) => void found.unseen.set(folder, error),
    );
    for (const entry of entries ?? []) {
      const [place, id] = [folder + path.sep + entry.name, idIn(entry.name)];
      if (id !== undefined) found.byId.set(id, [...(found.byId.get(id) ?? []), place]);
      else if (entry.isDirectory() && depth > 1 && !PASSED_OVER.has(entry.name))
        await visit(place, depth - 1);
    }
  };
  const roots = await known(() => agent.stores.scanned());
  if (roots.is === 'unknown') found.unseen.set(agent.stores.folders[0] ?? agent.name, roots.reason);
  const temp = realPathOrSame(env.tmpdir);
  // An agent drops files at the top of the temp folder. All below is other programs'.
  for (const root of roots.is === 'yes' ? roots.value : [])
    await visit(root, realPathOrSame(root) === temp ? 1 : DEEPEST);
  return found;
}

/** Whether a place is or holds a file that these paths in it do not account for, or may. */
export async function holdsMore(
  place: string,
  accounted: readonly string[],
  { withContent = false } = {},
): Promise<boolean> {
  if (accounted.includes(place)) return false;
  const inside = accounted.filter((other) => isBelow(place, other));
  try {
    for await (const { path: file, stats } of walk(place)) {
      if (stats.isDirectory() || (withContent && stats.size === 0)) continue;
      if (!inside.some((other) => other === file || isBelow(other, file))) return true;
    }
    return false;
  } catch {
    return true;
  }
}

/** Builds a function that finds the id in a name, where no letter or digit runs into it. */
function idFinder(ids: ReadonlySet<string>): (name: string) => string | undefined {
  const lengths = unique([...ids].map(({ length }) => length));
  const isWordAt = (name: string, index: number): boolean => /[a-z0-9]/i.test(name.charAt(index));
  // For the usual purge of one session, this rejects nearly every name at once.
  const few = ids.size <= FEW_IDS ? [...ids] : undefined;
  return (name) => {
    if (few && !few.some((id) => name.includes(id))) return undefined;
    for (const length of lengths) {
      for (let start = 0; start + length <= name.length; start++) {
        if (isWordAt(name, start - 1) || isWordAt(name, start + length)) continue;
        const id = name.slice(start, start + length);
        if (ids.has(id)) return id;
      }
    }
    return undefined;
  };
}

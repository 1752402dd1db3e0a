import type { Session, TrashedBecause } from '../../model/result';
import { groupBy, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { removeTree } from '../../system/files';
import { isThisHost } from '../../system/hosts';
import { known, valueOf } from '../../system/look';
import { lookAtPath } from '../../system/presence';
import { countOf } from '../../system/text';
import { gapIn, readCatalog, type Catalog } from '../catalog/catalog';
import { idKey } from '../catalog/entry';
import { agentOf, type Context } from '../context';
import { underLock } from '../exclusive';
import { isOwnFile } from '../parts/traits';
import { agentOfCopy, idPrefixOf, type SafetyCopy } from '../trash/safety-copies';
import { bySetting } from '../trash/setting';
import type { Journal } from '../trash/tombstones';
import { isAsPacked } from './file-state';
import { moveIntoTrash, unpack } from './unpack';

/** A listing does not wait long for another process. The next one looks again. */
const LOCK_WAIT_MS = 2000;

interface Stray {
  name: string;
  copy: SafetyCopy;
}

export async function agentsWithCopies({ copies }: Context): Promise<string[]> {
  const names = await known(() => copies.names());
  return names.is === 'yes' ? unique([...names.value.whole].map(agentOfCopy)) : [];
}

/**
 * As `readCatalog`, after moving to the trash each protected session that something else has removed.
 * It also lists the agents that have safety copies.
 */
export async function readCatalogWithLosses(
  context: Context,
  agentIds?: readonly string[],
): Promise<{ catalog: Catalog; vanished: Session[] }> {
  const listed = agentIds && unique([...agentIds, ...(await agentsWithCopies(context))]);
  const catalog = await readCatalog(context, listed);
  if (catalog.strayCopies.length === 0 || context.configError) return { catalog, vanished: [] };
  const vanished: Session[] = [];
  try {
    if ((await findVanished(context, catalog)).size === 0) return { catalog, vanished };
    await underLock(context, () => trashVanished(context, listed, vanished), LOCK_WAIT_MS);
  } catch (error) {
    context.warnings.add(`Removed sessions are not in the Trash yet: ${messageOf(error)}`);
  }
  return { catalog: await readCatalog(context, listed), vanished };
}

/** The second look also tells a removal from a move that the first one fell in the middle of. */
async function trashVanished(
  context: Context,
  agentIds: readonly string[] | undefined,
  moved: Session[],
): Promise<void> {
  const time = context.env.now();
  for (const [{ name, copy }, because] of await findVanished(
    context,
    await readCatalog(context, agentIds),
  )) {
    try {
      moved.push(
        (await moveIntoTrash(context, await unpack(context, name, copy), because, time)).session,
      );
    } catch (error) {
      context.warnings.add(
        `The safety copy of ${copy.sessionId} cannot go to the Trash: ${messageOf(error)}`,
      );
      await removeTree(context.copies.unpacking);
    }
  }
}

/** Whether the registry itself has taken its session, or has made this very copy a payload. */
export function isAccountedFor({ tombstones, cleanups }: Journal, copy: SafetyCopy): boolean {
  if (tombstones.some(({ deletionId }) => deletionId === copy.deletionId)) return true;
  const deletes = tombstones.filter((each) => !each.trashedBecause && !each.isRemainder);
  return [...deletes, ...cleanups].some(
    (each) => each.deletedAt >= copy.deletedAt && idKey(each) === idKey(copy),
  );
}

async function findVanished(
  context: Context,
  catalog: Catalog,
): Promise<Map<Stray, TrashedBecause>> {
  const found = new Map<Stray, TrashedBecause>();
  const journal = await context.tombstones.read();
  const doubts: { agent: string; reason: string }[] = [];
  const strays = straysOf(context, catalog).filter(({ copy }) => !isAccountedFor(journal, copy));
  for (const group of bySetting(context, strays, ({ copy }) => ({
    ...copy,
    state: 'tombstoned',
  }))) {
    const { agentId: agent } = group;
    // With other variables, this process may not list the store that they were copied from.
    const listed = group.context === context ? catalog : await readCatalog(group.context, [agent]);
    const present = new Set([
      ...listed.live.map(({ session }) => idKey(session)),
      ...listed.hidden,
    ]);
    const assertMounted = await context.seen.driveCheck();
    for (const stray of group.items.filter(({ copy }) => !present.has(idKey(copy)))) {
      const fate = await known(async () => {
        const gap = gapIn(listed, agent, 'place')?.reason ?? listed.trashGap;
        if (gap) throw new Error(gap);
        await assertMounted(stray.copy.location);
        return fateOf(context, listed, stray.copy);
      });
      if (fate.is === 'unknown') doubts.push({ agent, reason: fate.reason });
      else if (fate.value) found.set(stray, fate.value);
    }
  }
  for (const [agent, own] of groupBy(doubts, (each) => each.agent))
    context.warnings.add(
      `${agentOf(context, agent)?.name}: ${countOf(own.length, 'protected session')} cannot be seen, and the safety copies wait: ${own[0]?.reason}`,
    );
  return found;
}

/** Those whose id no live session has. An archived or moved session is found by its id. */
function straysOf({ copies, warnings }: Context, { strayCopies, live }: Catalog): Stray[] {
  const prefixes = new Set(live.map(({ session }) => idPrefixOf(session)));
  return strayCopies.flatMap((name) => {
    if (prefixes.has(name.slice(0, name.lastIndexOf('.') + 1))) return [];
    try {
      const copy = copies.read(name);
      return copy ? { name, copy } : [];
    } catch (error) {
      warnings.add(`A safety copy cannot be read: ${messageOf(error)}`);
      return [];
    }
  });
}

/** For a session that no store lists. Throws where that proves nothing. */
async function fateOf(
  { env }: Context,
  catalog: Catalog,
  { contents: [main], setting, host, agent }: SafetyCopy,
): Promise<TrashedBecause | undefined> {
  const store = await lookAtPath(setting.store);
  if (store.is === 'unknown') throw new Error(store.reason);
  if (store.is === 'no' && !isThisHost(env, host))
    throw new Error(`${setting.store} is not here, and may be on the host ${host}`);
  if (!isOwnFile(main?.part)) return 'vanished';
  const found = await lookAtPath(main.part.path);
  if (found.is === 'no') return 'vanished';
  const stats = valueOf(found);
  const link = gapIn(catalog, agent, 'link');
  if (link) throw new Error(link.reason);
  const copied = main.entries.find(({ name }) => name === '');
  if (!copied?.file) return 'vanished';
  // Cut so short that it no longer says whose it is.
  return isAsPacked(stats, copied.file, copied.mtimeMs) ? undefined : 'truncated';
}

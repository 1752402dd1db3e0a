import { isDeepStrictEqual } from 'node:util';
import type { Session } from '../../model/result';
import { sum, unique } from '../../system/collections';
import { readCatalog, type Catalog } from '../catalog/catalog';
import type { Entry, LiveEntry } from '../catalog/entry';
import { readConfig } from '../config';
import type { SafetyNet } from '../config-keys';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { underLock } from '../exclusive';
import { agentOfCopy, copyNameOf } from '../trash/safety-copies';
import { Copying } from './copying';
import { findDue, sessionsToProtect } from './due';
import { describeShortfall, readShortfall, sizeOfCopy, writeShortfall } from './limit';
import { findRetirees, retireCopies, type Retiree } from './retire';
import { readCatalogWithLosses } from './vanished';

export interface ProtectRequest {
  dryRun?: boolean;
}

export interface ProtectResult {
  safetyNet: SafetyNet;
  /** How many safety copies there are now, and their size. */
  sessions: number;
  bytes: number;
  /** How many were made or brought up to date, and how many removed. */
  copied: number;
  removed: number;
  /** How many sessions still lack one that is up to date. */
  left: number;
  /** Set while that is for lack of room, and says so. `warnings` has it too. */
  noRoom?: string;
  /** The sessions that it found gone or cut short. */
  trashed: Session[];
  /** Only from a dry run: the sessions that it would copy. */
  planned?: Session[];
  warnings: string[];
}

/** Makes the safety copies what `safetyNet` asks for. With nothing to protect, it looks at no store. */
export async function protectSessions(
  context: Context,
  { dryRun }: ProtectRequest,
  controls: Controls,
  isIncluded: (entry: LiveEntry) => boolean = () => true,
): Promise<ProtectResult> {
  if (context.configError) throw context.configError;
  const agents = await agentsConcerned(context);
  const { catalog, vanished } = dryRun
    ? { catalog: await readCatalog(context, agents), vanished: [] }
    : await context.processes.whileIdle(() => readCatalogWithLosses(context, agents));
  const wanted = sessionsToProtect(context, catalog);
  // First, since that makes room.
  const retired = dryRun ? [] : [await retireUnneeded(context, catalog, agents)];
  const workload = await context.processes.whileIdle(() =>
    findDue(context, catalog, wanted.filter(isIncluded)),
  );
  const before = await readShortfall(context);
  const copying = new Copying(context, workload, before.misfits, controls);
  if (!dryRun) await copying.run();
  if (copying.copied > 0 && catalog.strayCopies.length > 0)
    retired.push(await retireUnneeded(context, await readCatalog(context, agents), agents));

  const { copied, earlier, left, failures } = copying;
  const isWhole = left === 0 && wanted.every(isIncluded);
  const shortfall = isWhole || copying.shortfall.sessions > 0 ? copying.shortfall : before;
  const removed = sum(retired.map(({ count }) => count));
  const hasNewCopies = copied > 0 && workload.jobs.some(({ entry }) => !entry.session.protected);
  if (!dryRun && (hasNewCopies || removed > 0 || !isDeepStrictEqual(shortfall, before)))
    await underLock(context, () => writeShortfall(context, shortfall));
  const noRoom = describeShortfall(context, shortfall);
  if (noRoom) context.warnings.add(noRoom);

  const { whole } = await context.copies.names();
  let bytes = 0;
  for (const name of whole) bytes += workload.sizes.get(name) ?? (await sizeOfCopy(context, name));
  return {
    safetyNet: context.config.safetyNet,
    sessions: whole.size,
    bytes,
    copied,
    removed,
    left: left + failures + copying.shortfall.sessions,
    ...(noRoom && { noRoom }),
    trashed: [...vanished, ...retired.flatMap((each) => each.earlier), ...earlier],
    ...(dryRun && { planned: workload.jobs.map(({ entry }) => entry.session) }),
    warnings: [...context.warnings],
  };
}

/** `undefined` stands for all. */
async function agentsConcerned({ config, copies, marks }: Context): Promise<string[] | undefined> {
  if (config.safetyNet === 'all') return undefined;
  const { whole, begun } = await copies.names();
  const pinned = config.safetyNet === 'pinned' ? (await marks.read()).pinnedAgents : [];
  return unique([...pinned, ...[...whole, ...begun].map(agentOfCopy)]);
}

async function retireUnneeded(
  context: Context,
  listed: Catalog,
  agents: readonly string[] | undefined,
): Promise<{ count: number; earlier: Session[] }> {
  const find = async (catalog: Catalog): Promise<Retiree[]> => {
    const wanted = new Set<Entry>(sessionsToProtect(context, catalog));
    const { begun } = await context.copies.names();
    const resumed = new Set(
      begun.length > 0 ? [...wanted].map(({ session }) => copyNameOf(session)) : [],
    );
    return [
      ...(await findRetirees(context, catalog, (entry) => wanted.has(entry))),
      ...begun.filter((name) => !resumed.has(name)).map((name) => ({ name })),
    ];
  };
  if ((await find(listed)).length === 0) return { count: 0, earlier: [] };
  return underLock(context, async () => {
    // Another process may have just turned the net on, and made these.
    if ((await readConfig(context.env)).safetyNet !== context.config.safetyNet)
      return { count: 0, earlier: [] };
    const retirees = await find(await readCatalog(context, agents));
    return { count: retirees.length, earlier: await retireCopies(context, retirees) };
  });
}

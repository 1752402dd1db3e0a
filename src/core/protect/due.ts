import { memoize } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { valueOf } from '../../system/look';
import { turnTaker } from '../../system/time';
import { topLevel, type Catalog } from '../catalog/catalog';
import { familyIds } from '../catalog/dependents';
import { idKey, type LiveEntry } from '../catalog/entry';
import { footprintsOf } from '../catalog/footprints';
import { boundaryOf, type Context } from '../context';
import { confine } from '../parts/transfer';
import { copyNameOf, type SafetyCopy } from '../trash/safety-copies';
import { hasSameFiles, hasSameParts, stampOf } from './freshness';
import { sizeByRecord, sizeOfCopy } from './limit';
import type { Job } from './update';

/** With no more copies than this, each pass also looks for new parts that the listing gives no sign of. */
const FEW = 50;

/** The sessions that should have a copy, the most pressing first. */
export function sessionsToProtect({ config }: Context, catalog: Catalog): LiveEntry[] {
  if (config.safetyNet === 'off') return [];
  const all = topLevel(catalog);
  const dear = new Set(all.filter((entry) => entry.session.pinned ?? entry.hasPinnedSubagent));
  // A fork cannot resume without its source.
  for (const { session, stored } of dear) {
    const needed = new Set(stored.dependsOn?.map((sessionId) => idKey({ ...session, sessionId })));
    for (const other of needed.size > 0 ? all : [])
      if (familyIds(other).some((sessionId) => needed.has(idKey({ ...other.session, sessionId }))))
        dear.add(other);
  }
  if (config.safetyNet === 'pinned') return [...dear];
  const urgency = ({ session, stored }: LiveEntry): number =>
    session.protected ? 0 : (stored.sweep?.at ?? Number.MAX_SAFE_INTEGER - stored.updatedAt);
  return [
    ...dear,
    ...all.filter((entry) => !dear.has(entry)).sort((one, other) => urgency(one) - urgency(other)),
  ];
}

export interface Workload {
  jobs: Job[];
  /** How many could not be looked at. Each is a warning. */
  failures: number;
  /** What every copy takes up, by its name. */
  sizes: Map<string, number>;
}

/** Finds the sessions whose copies are missing or out of date. */
export async function findDue(
  context: Context,
  catalog: Catalog,
  wanted: readonly LiveEntry[],
): Promise<Workload> {
  const sizes = new Map<string, number>();
  /** With its copy, if that seems up to date. */
  const suspects = new Map<LiveEntry, SafetyCopy | undefined>();
  const takeTurn = turnTaker();
  for (const entry of wanted) {
    await takeTurn();
    const copy = entry.session.protected && copyIfUnchanged(context, entry, sizes);
    if (!copy || entry.inUse || wanted.length <= FEW) suspects.set(entry, copy);
  }
  const { whole, begun } = await context.copies.names();
  for (const name of [...whole, ...begun])
    if (!sizes.has(name)) sizes.set(name, await sizeOfCopy(context, name));

  const workload: Workload = { jobs: [], failures: 0, sizes };
  const footprints = await footprintsOf(catalog, [...suspects.keys()], { eachAlone: true });
  const boundaries = memoize((agent: string) => boundaryOf(context, agent));
  for (const [entry, copy] of suspects) {
    await takeTurn();
    try {
      const footprint = valueOf(footprints.get(entry));
      const { inside: parts, outside } = await confine(footprint.parts, boundaries(entry.agent.id));
      if (parts.length === 0 || parts[0] !== footprint.parts[0])
        throw new Error('it lies behind a link out of the store');
      if (copy && hasSameParts(copy, parts)) continue;
      const unreached = outside.map(({ path }) => path);
      workload.jobs.push({
        entry,
        name: copyNameOf(entry.session),
        footprint: { ...footprint, parts },
        unreached,
      });
    } catch (error) {
      workload.failures++;
      warnOfFailure(context, entry, error);
    }
  }
  return workload;
}

export function warnOfFailure({ warnings }: Context, { agent }: LiveEntry, error: unknown): void {
  warnings.add(`${agent.name}: a session was not copied: ${messageOf(error)}`);
}

function copyIfUnchanged(
  context: Context,
  entry: LiveEntry,
  sizes: Map<string, number>,
): SafetyCopy | undefined {
  const name = copyNameOf(entry.session);
  try {
    const stored = context.copies.glanceAt(name);
    if (!stored) return undefined;
    sizes.set(name, sizeByRecord(stored));
    const { copy } = stored;
    return copy.stamp === stampOf(context, entry) &&
      hasSameFiles(copy, context.copies.folderOf(name))
      ? copy
      : undefined;
  } catch {
    // The update finds out what is wrong.
    return undefined;
  }
}

import type { Agent, Caller } from '../../model/agent';
import { Immovable, type FolderMove, type Relinker, type Step } from '../../model/moving';
import type { Outcome, Remaining } from '../../model/result';
import type { StoredSession } from '../../model/session';
import { groupBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { exists } from '../../system/files';
import { valueOf } from '../../system/look';
import { followMove } from '../../system/moved-paths';
import { projectKey } from '../../system/paths';
import { refreshActivity } from '../catalog/activity';
import { liveSessionsOf, type Catalog } from '../catalog/catalog';
import type { LiveEntry } from '../catalog/entry';
import { footprintsOf } from '../catalog/footprints';
import { boundaryOf, type Context } from '../context';
import { failedUnchanged, skipped } from '../outcomes';
import { checkSteps, obstacleTo, pathOf, targetOf } from '../parts/steps';
import { movingParts } from '../parts/traits';
import { unsupported, useRefuser } from '../rewrite/refusals';
import type { Relink } from './relink-journal';

/** A session, and the folder that it is to have. */
export interface Moving {
  entry: LiveEntry;
  to: string;
}

export interface PlannedMove extends Moving {
  steps: Step[];
  left: Remaining[];
}

export interface RelinkPlan {
  moves: PlannedMove[];
  ofProject: Relink['ofProject'];
  settled: Outcome[];
}

/** `from` has each spelling under which an agent may have recorded the old folder. */
export function folderMove(from: readonly [string, ...string[]], to: string): FolderMove {
  const follow = (folder: string): string | undefined =>
    from.map((each) => followMove(each, to, folder)).find((moved) => moved !== undefined);
  return { from: from[0], to, follow };
}

export async function planRelink(
  context: Context,
  catalog: Catalog,
  move: FolderMove,
  wanted: readonly Moving[],
  caller?: Caller,
): Promise<RelinkPlan> {
  const plan: RelinkPlan = { moves: [], ofProject: [], settled: [] };
  const refusalOf = await refuser(context, wanted, caller);
  const free = wanted.filter((each) => {
    const refusal = refusalOf(each);
    if (refusal) plan.settled.push(refusal);
    return !refusal;
  });
  const entries = free.map(({ entry }) => entry);
  const footprints = await footprintsOf(catalog, entries, { eachAlone: true });
  for (const [agent, own] of groupBy(free, ({ entry }) => entry.agent)) {
    const [relinker, boundary] = [agent.can.relink?.(move), boundaryOf(context, agent.id)];
    if (!relinker) continue;
    const moving = new Set<StoredSession>();
    for (const { entry, to } of own) {
      try {
        const parts = movingParts(valueOf(footprints.get(entry)).parts);
        const steps: Step[] = [];
        for (const subagent of entry.descendants) {
          const folder = move.follow(subagent.cwd ?? '');
          if (folder)
            steps.push(...(await relinker.session(subagent, movingParts([]), folder)).steps);
        }
        const { steps: itsOwn, left = [] } = await relinker.session(entry.stored, parts, to);
        steps.push(...itsOwn);
        await checkSteps(steps, boundary);
        const obstacle = await obstacleTo(steps);
        if (obstacle) throw new Error(`Something else stands at ${obstacle}`);
        plan.moves.push({ entry, to, steps, left });
        moving.add(entry.stored);
      } catch (error) {
        plan.settled.push(notRelinked(entry, error));
      }
    }
    const staying = liveSessionsOf(catalog, agent.id).filter((each) => !moving.has(each));
    plan.ofProject.push(...(await projectSteps(context, agent, relinker, [...moving], staying)));
  }
  return plan;
}

async function refuser(
  context: Context,
  wanted: readonly Moving[],
  caller: Caller | undefined,
): Promise<(moving: Moving) => Outcome | undefined> {
  const able = wanted.filter(({ entry }) => entry.agent.can.relink);
  // A program that was running when its folder was renamed now shows the new name.
  const asMoved = new Map(
    able.map(({ entry, to }) => [entry, { ...entry, stored: { ...entry.stored, cwd: to } }]),
  );
  const there = await refreshActivity(context, [...asMoved.values()]);
  const ifInUse = await useRefuser(context, [...asMoved.keys()], caller);
  return ({ entry }) => {
    const moved = asMoved.get(entry);
    if (!moved)
      return unsupported(entry.session, 'relinked', 'Open the old folder again, or export them.');
    const refusal = ifInUse(entry) ?? ifInUse(there(moved));
    return refusal && { ...refusal, outcome: 'skipped' };
  };
}

async function projectSteps(
  context: Context,
  agent: Agent,
  relinker: Relinker<StoredSession>,
  moving: readonly StoredSession[],
  staying: readonly StoredSession[],
): Promise<Relink['ofProject']> {
  try {
    const steps = moving.length > 0 ? ((await relinker.project?.(moving, staying)) ?? []) : [];
    await checkSteps(steps, boundaryOf(context, agent.id));
    return await withoutBlocked(
      context,
      steps.map((step) => ({ agent: agent.id, step })),
    );
  } catch (error) {
    context.warnings.add(`${agent.name}: the project's memory stays: ${messageOf(error)}`);
    return [];
  }
}

/** Leaves out, with a warning, each file of the project that the new folder has too. */
export async function withoutBlocked(
  context: Context,
  steps: Relink['ofProject'],
): Promise<Relink['ofProject']> {
  const free: Relink['ofProject'] = [];
  for (const each of steps) {
    const [from, to] = [pathOf(each.step), targetOf(each.step) ?? ''];
    if (projectKey(from) === projectKey(to) || !(await exists(from))) continue;
    if (each.step.does === 'move' && (await exists(to)))
      context.warnings.add(`${from} stays, since ${to} is there. Merge the two by hand.`);
    else free.push(each);
  }
  return free;
}

export function notRelinked({ session }: LiveEntry, error: unknown): Outcome {
  if (error instanceof Immovable) return skipped(session, 'session/unsupported', error.message);
  return failedUnchanged(session, 'session/move-failed', error);
}

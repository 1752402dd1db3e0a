import type { Caller } from '../../model/agent';
import type { ProjectStep } from '../../model/moving';
import type { Result } from '../../model/result';
import { unique } from '../../system/collections';
import { readCatalog } from '../catalog/catalog';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { resultOf } from '../outcomes';
import { restoreSessions } from '../restore/restore';
import { carryOut, previewOf } from './relink';
import { isIn, recordedFinder } from './relink-finish';
import { readRelinks, type Relink } from './relink-journal';
import { folderMove, planRelink, withoutBlocked } from './relink-plan';

export interface UndoRequest {
  /** The last relink, even if a delete has followed it. */
  onlyRelink?: boolean;
  dryRun?: boolean;
  caller?: Caller;
}

/** Takes back the last delete or the last relink, whichever came later. */
export async function undoLast(
  context: Context,
  request: UndoRequest,
  controls: Controls,
): Promise<Result> {
  const relink = (await readRelinks(context)).findLast(({ state }) => state === 'done');
  const isLatest = relink && (request.onlyRelink || relink.at > (await lastDeleteTime(context)));
  const result = isLatest ? await undoRelink(context, relink, request, controls) : undefined;
  if (result) return result;
  if (!request.onlyRelink)
    return restoreSessions(context, { select: 'last-delete', dryRun: request.dryRun }, controls);
  context.warnings.add('There is no relink to undo.');
  return resultOf('not_needed', [], []);
}

async function lastDeleteTime({ tombstones, schedule }: Context): Promise<string> {
  const deletes = (await tombstones.read()).tombstones.filter(
    ({ isRemainder, trashedBecause }) => !isRemainder && !trashedBecause,
  );
  const times = [
    ...deletes.map(({ deletedAt }) => deletedAt),
    ...(await schedule.read()).scheduled.map(({ scheduledAt }) => scheduledAt),
  ];
  return times.sort().at(-1) ?? '';
}

/** A relink the other way, of the same sessions and no others. `undefined` if none is left to move. */
async function undoRelink(
  context: Context,
  relink: Relink,
  { dryRun, caller }: UndoRequest,
  controls: Controls,
): Promise<Result | undefined> {
  const catalog = await readCatalog(context, unique(relink.sessions.map(({ agent }) => agent)));
  const find = recordedFinder(catalog);
  const wanted = relink.sessions.flatMap((recorded) => {
    const entry = find(recorded).find((each) => isIn(recorded.to, each));
    return entry ? { entry, to: recorded.from } : [];
  });
  if (wanted.length === 0) return undefined;
  const move = folderMove([relink.to], relink.from);
  const quiet = { ...context, warnings: new Set<string>() };
  const back = relink.ofProject.map(({ agent, step }) => ({ agent, step: reversed(step) }));
  const plan = {
    ...(await planRelink(quiet, catalog, move, wanted, caller)),
    ofProject: await withoutBlocked(context, back),
  };
  const preview = previewOf(plan);
  if (dryRun) return { ...resultOf('not_needed', preview, plan.settled), planned: preview };
  const outcomes = await carryOut(context, move, plan, { ...controls, caller, undoes: relink.id });
  return resultOf('not_needed', [], [...outcomes, ...plan.settled]);
}

function reversed(step: ProjectStep): ProjectStep {
  if (step.does === 'move') return { ...step, path: step.to, to: step.path };
  return { ...step, part: { ...step.part, path: step.to }, to: step.part.path };
}

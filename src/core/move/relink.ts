import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { Caller } from '../../model/agent';
import type { FolderMove } from '../../model/moving';
import type { Outcome, Result } from '../../model/result';
import { unique } from '../../system/collections';
import { isLocalPath, projectKey, resolveLinks } from '../../system/paths';
import { readCatalog, topLevel, type Catalog } from '../catalog/catalog';
import { copyKey } from '../catalog/entry';
import { namingRefusals } from '../catalog/left-out';
import { assertKnownAgent, quote } from '../catalog/select';
import type { Context } from '../context';
import { ask, type Controls } from '../controls';
import { exclusively } from '../exclusive';
import { mayProceed, RegistryError, resultOf } from '../outcomes';
import { pathOf, targetOf } from '../parts/steps';
import { protectAtOnce } from '../protect/at-once';
import { relinkQuestion } from '../questions';
import { changedSinceQuestion } from '../rewrite/refusals';
import { FORMAT } from '../trash/format';
import { existingFolder, folderNamed } from './folders';
import { executeRelink, recordOf } from './relink-finish';
import type { Relink } from './relink-journal';
import { folderMove, planRelink, type Moving, type RelinkPlan } from './relink-plan';

export interface RelinkRequest {
  /** A path, also of another system, or a folder's bare name. */
  from: string;
  to: string;
  agent?: string;
  dryRun?: boolean;
  caller?: Caller;
}

export async function relinkProject(
  context: Context,
  request: RelinkRequest,
  controls: Controls,
): Promise<Result> {
  assertKnownAgent(context, request);
  const catalog = await readCatalog(context, request.agent ? [request.agent] : undefined);
  const move = await moveMeant(catalog, request);
  const wanted: Moving[] = [];
  for (const entry of topLevel(catalog)) {
    const to = move.follow(entry.session.cwd ?? '');
    if (to !== undefined) wanted.push({ entry, to: await resolveLinks(to) });
  }
  if (wanted.length === 0)
    context.warnings.add(`No session was found in or below ${quote(move.from)}.`);
  const plan = await planRelink(context, catalog, move, wanted, request.caller);
  const memory = plan.ofProject.map(({ step }) => ({
    from: pathOf(step),
    to: targetOf(step) ?? '',
  }));
  const preview = previewOf(plan);
  if (request.dryRun)
    return {
      ...resultOf('not_needed', preview, plan.settled),
      planned: preview,
      alsoMoves: memory,
    };
  if (preview.length === 0) return resultOf('not_needed', [], plan.settled);
  const confirmation = await ask(
    namingRefusals(controls, catalog, plan.settled),
    await relinkQuestion(context.env, move, preview, memory),
  );
  if (!mayProceed(confirmation)) return resultOf(confirmation, preview, []);
  const outcomes = await carryOut(context, move, plan, { ...controls, caller: request.caller });
  return resultOf(confirmation, preview, [...outcomes, ...plan.settled]);
}

export function previewOf({ moves }: RelinkPlan): NonNullable<Result['planned']> {
  return moves.map(({ entry, to }) => ({ ...entry.session, movedTo: to }));
}

async function moveMeant(catalog: Catalog, request: RelinkRequest): Promise<FolderMove> {
  const to = await existingFolder(request.to);
  const from = folderNamed(catalog, request.from, to);
  if (projectKey(from) === projectKey(to))
    throw new RegistryError('registry/bad-request', 'The old folder and the new one are the same.');
  if (!isLocalPath(from)) return folderMove([from], to);
  // Agents record a folder without its links. The old name itself may be a link to the new one by now.
  const real = path.join(await resolveLinks(path.dirname(from)), path.basename(from));
  return folderMove(projectKey(real) === projectKey(to) ? [from] : [real, from], to);
}

/** Plans again as the only writer, and moves those of the planned sessions that still may move. */
export async function carryOut(
  context: Context,
  move: FolderMove,
  shown: RelinkPlan,
  { signal, caller, undoes }: Controls & Pick<RelinkRequest, 'caller'> & Pick<Relink, 'undoes'>,
): Promise<Outcome[]> {
  const subjects = previewOf(shown);
  const outcomes = await exclusively(
    context,
    { subjects, failure: 'session/move-failed', signal },
    async () => {
      const catalog = await readCatalog(context, unique(subjects.map(({ agent }) => agent)));
      const live = new Map(catalog.live.map((entry) => [copyKey(entry.session), entry]));
      const changed: Outcome[] = [];
      const wanted = shown.moves.flatMap(({ entry: { session }, to }) => {
        const entry = live.get(copyKey(session));
        if (entry?.session.cwd === session.cwd) return { entry, to };
        changed.push(changedSinceQuestion(session));
        return [];
      });
      const quiet = undoes ? { ...context, warnings: new Set<string>() } : context;
      const { moves, settled } = await planRelink(quiet, catalog, move, wanted, caller);
      const { hostname: host, home } = context.env;
      const relink: Relink = {
        ...{ format: FORMAT, id: randomUUID(), host, home, at: context.env.now().toISOString() },
        ...{ state: 'moving', from: move.from, to: move.to, undoes },
        sessions: moves.map(recordOf),
        ofProject: shown.ofProject,
      };
      return [...(await executeRelink(context, relink, moves)), ...settled, ...changed];
    },
  );
  await protectAtOnce(context, subjects);
  return outcomes;
}

import type { Outcome } from '../../model/result';
import { groupBy, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { projectKey } from '../../system/paths';
import { gapIn, readCatalog, topLevel, type Catalog } from '../catalog/catalog';
import type { LiveEntry } from '../catalog/entry';
import { boundaryOf, type Context } from '../context';
import { failed, outcomeOf } from '../outcomes';
import { checkSteps, pathOf, takeSteps } from '../parts/steps';
import { digestOf, readRelinks, recordRelink, type Relink } from './relink-journal';
import { folderMove, notRelinked, planRelink, type Moving, type PlannedMove } from './relink-plan';

// Carrying out a relink. The journal says only which session goes where, so a recovery plans afresh.

type Recorded = Relink['sessions'][number];

export function recordOf({ entry: { session }, to }: Moving): Recorded {
  const { agent, sessionId, location, cwd } = session;
  return { agent, key: digestOf(sessionId), place: digestOf(location), from: cwd ?? '', to };
}

/** Builds a function that gives the live sessions with a record's id. */
export function recordedFinder(catalog: Catalog): (recorded: Recorded) => LiveEntry[] {
  const byKey = groupBy(topLevel(catalog), ({ session }) => digestOf(session.sessionId));
  return ({ agent, key }) => byKey.get(key)?.filter(({ session }) => session.agent === agent) ?? [];
}

export function isIn(folder: string, { session }: LiveEntry): boolean {
  return projectKey(session.cwd ?? '') === projectKey(folder);
}

/** Under the lock. Each session ends in its new folder or as it was, unless taking it back fails too. */
export async function executeRelink(
  context: Context,
  relink: Relink,
  moves: readonly PlannedMove[],
): Promise<Outcome[]> {
  await recordRelink(context, relink);
  const failures = await takeSteps(context, new Map(moves.map((each) => [each, each.steps])));
  context.processes.noteMove();
  const kept = moves.filter((each) => !failures.get(each)?.isUndone);
  const rest = { ...relink, sessions: kept.map(recordOf) };
  const isStuck = kept.some((each) => failures.has(each));
  // If this fails, the record still says that it is under way, and the next recovery ends it.
  await (isStuck ? recordRelink(context, rest) : commit(context, rest)).catch((error: unknown) =>
    context.warnings.add(`The relink has still to be finished: ${messageOf(error)}`),
  );
  return moves.map((each) => {
    const { entry, to: movedTo, left } = each;
    const failure = failures.get(each);
    if (failure?.isUndone) return notRelinked(entry, failure.error);
    if (!failure)
      return {
        ...outcomeOf(entry.session, 'relinked'),
        movedTo,
        ...(left[0] && { remaining: left }),
      };
    const reason = `${messageOf(failure.error)}. Nothing is lost: its move is finished once that is mended.`;
    return failed(entry.session, 'session/move-failed', reason);
  });
}

/** Moves what belongs to the project, and keeps of the record what an undo needs. */
async function commit(context: Context, relink: Relink): Promise<void> {
  const agents = new Set(relink.sessions.map(({ agent }) => agent));
  const due = relink.ofProject.filter(({ agent }) => agents.has(agent));
  const ofProject: Relink['ofProject'] = [];
  for (const each of due) {
    const error = await errorOf(context, each);
    if (error === undefined) ofProject.push(each);
    // The next recovery tries again, but no file of the project holds a relink up for good.
    else if (relink.problem === undefined) throw new Error(messageOf(error), { cause: error });
    else context.warnings.add(`${pathOf(each.step)} stays: ${messageOf(error)}`);
  }
  if (agents.size > 0) await updateEarlier(context, relink);
  const sessions = relink.undoes ? [] : relink.sessions;
  await recordRelink(context, {
    ...relink,
    state: 'done',
    sessions,
    ofProject,
    problem: undefined,
  });
}

async function errorOf(
  context: Context,
  { agent, step }: Relink['ofProject'][number],
): Promise<unknown> {
  try {
    await checkSteps([step], boundaryOf(context, agent));
    return (await takeSteps(context, new Map([[step, [step]]]))).get(step)?.error;
  } catch (error) {
    return error;
  }
}

/** Only the last relink can be undone. An undo leaves on its record the sessions that it skipped. */
async function updateEarlier(context: Context, { undoes, sessions }: Relink): Promise<void> {
  const undone = new Set(sessions.map(({ key }) => key));
  for (const earlier of (await readRelinks(context)).filter(({ state }) => state === 'done')) {
    const left =
      earlier.id === undoes ? earlier.sessions.filter(({ key }) => !undone.has(key)) : [];
    await recordRelink(context, { ...earlier, sessions: left });
  }
}

export async function unfinishedRelinks(context: Context): Promise<Relink[]> {
  return (await readRelinks(context)).filter(({ state }) => state === 'moving');
}

/** Under the lock: rolls forward. A session that is in use by now waits. */
export async function recoverRelinks(context: Context): Promise<void> {
  for (const relink of await unfinishedRelinks(context)) {
    try {
      await rollForward(context, relink);
    } catch (error) {
      const problem = messageOf(error);
      context.warnings.add(`The relink to ${relink.to} is not finished: ${problem}`);
      if (problem !== relink.problem)
        await recordRelink(context, { ...relink, problem }).catch(() => undefined);
    }
  }
}

async function rollForward(context: Context, relink: Relink): Promise<void> {
  const catalog = await readCatalog(context, unique(relink.sessions.map(({ agent }) => agent)));
  const find = recordedFinder(catalog);
  const wanted = relink.sessions.flatMap((recorded) => {
    const { agent, place, from, to } = recorded;
    const entry =
      find(recorded).find(({ session }) => digestOf(session.location) === place) ??
      find(recorded).find((each) => isIn(from, each) || isIn(to, each));
    const gap = !entry && gapIn(catalog, agent, 'place');
    if (gap) throw new Error(gap.reason);
    return entry ? { entry, to } : [];
  });
  const move = folderMove([relink.from], relink.to);
  // The journal has the project's steps, as they were shown.
  const quiet = { ...context, warnings: new Set<string>() };
  const { moves, settled } = await planRelink(quiet, catalog, move, wanted);
  const plans = new Map(moves.map((each) => [each, each.steps]));
  const [failure] = (await takeSteps(context, plans, { undoOnFailure: false })).values();
  context.processes.noteMove();
  if (failure) throw failure.error;
  if (settled[0]) throw new Error(`${settled[0].sessionId}: ${settled[0].reason}`);
  await commit(context, relink);
}

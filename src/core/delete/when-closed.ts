import type { Outcome, Result } from '../../model/result';
import { unique } from '../../system/collections';
import { isThisHost } from '../../system/hosts';
import { lookForProcess } from '../../system/processes';
import { ANY_TIME } from '../../system/processes/recent-answers';
import { callerTest } from '../catalog/caller';
import { gapIn, readCatalog, type Catalog } from '../catalog/catalog';
import { spareNeeded } from '../catalog/dependents';
import { isPinned, type LiveEntry } from '../catalog/entry';
import { copiesOf, copyMeant, type Scheduled } from '../catalog/schedule';
import type { SessionRef } from '../catalog/select';
import { agentOf, type Context } from '../context';
import { ask, type Controls } from '../controls';
import { exclusively, underLock } from '../exclusive';
import { isDone, mayProceed, outcomeOf, resultOf } from '../outcomes';
import { withoutOtherHosts } from '../purge/worktree-consent';
import { deleteQuestion, scheduleQuestion } from '../questions';
import { thisOwner } from './awaiting-editor';
import { executeDelete } from './execute';
import { InUsePolicy, type InUseOptions } from './in-use';
import { planDelete, skippedAsPinned } from './plan';
import { previewDeletes } from './preview';

const RETRY_MS = 5 * 60_000;

export interface ScheduleRequest extends Pick<InUseOptions, 'caller'> {
  ref: SessionRef;
}

/** After a yes, has a session go to the trash once it has closed. One that is closed goes now. */
export async function scheduleDelete(
  context: Context,
  { ref, caller }: ScheduleRequest,
  controls: Controls,
): Promise<Result> {
  const catalog = await readCatalog(context);
  const { targets, settled } = await planDelete(context, catalog, [ref]);
  const ours = await withoutOtherHosts(context, targets, settled);
  const unneeded = spareNeeded(ours, catalog.live, 'delete');
  const { free, refusals } = await previewDeletes(context, catalog, unneeded.free);
  const [entry] = free;
  if (!entry) return resultOf('not_needed', [], [...settled, ...unneeded.refusals, ...refusals]);

  const isOwn = (await callerTest(context, free, caller))(entry);
  const mustWait = isOwn || entry.inUse !== undefined;
  const preview = [entry.session];
  const answer = await ask(controls, await (mustWait ? scheduleQuestion : deleteQuestion)(preview));
  if (!mayProceed(answer)) return resultOf(answer, preview, []);
  const change = {
    subjects: preview,
    signal: controls.signal,
    failure: 'session/delete-failed',
  } as const;
  const outcomes = await exclusively(context, change, async () =>
    mustWait ? [await record(context, catalog, entry)] : move(context, free, controls),
  );
  return resultOf(answer, preview, outcomes);
}

async function record(context: Context, catalog: Catalog, entry: LiveEntry): Promise<Outcome> {
  const { session, agent, inUse } = entry;
  if (!session.pinned && (await context.marks.read()).of(session)?.pinned)
    return skippedAsPinned({ ...entry, session: { ...session, pinned: true } });
  const { sessionId, location } = session;
  const named = { agent: agent.id, sessionId, store: agent.stores.setting(location).store };
  await context.schedule.write({
    ...named,
    location,
    // What could not be seen may be one.
    hadTwin: copiesOf(named, catalog.live).length > 1 || Boolean(gapIn(catalog, agent.id, 'link')),
    wasPinned: isPinned(entry),
    scheduledAt: context.env.now().toISOString(),
    host: context.env.hostname,
    // It looks closed while it calls us, so looking closed later proves nothing.
    askedThrough: inUse ? undefined : await thisOwner(context),
  });
  return outcomeOf(session, 'scheduled');
}

/** Moves the scheduled sessions that have closed, and forgets those that are gone or pinned. */
export async function deleteScheduled(context: Context): Promise<Result> {
  const first = await context.processes.whileIdle(() => findDue(context));
  if (first.length === 0) return resultOf('not_needed', [], []);
  const outcomes = await underLock(context, async () => {
    // Again, since the person may have cancelled one meanwhile.
    const due = await findDue(context);
    await context.schedule.cancel(due.flatMap(({ record, entry }) => (entry ? [] : record)));
    const moved: Outcome[] = [];
    for (const { record, entry } of due) {
      const [outcome] = entry ? await move(context, [entry], {}) : [];
      if (!outcome || isOpenAgain(outcome)) continue;
      moved.push(outcome);
      if (isDone(outcome)) continue;
      const retryAt = new Date(context.env.now().getTime() + RETRY_MS).toISOString();
      await context.schedule.write({ ...record, problem: outcome.reason, retryAt });
    }
    return moved;
  });
  return resultOf('not_needed', [], outcomes);
}

function isOpenAgain({ code }: Outcome): boolean {
  return code === 'session/delete-live' || code === 'session/delete-active';
}

async function move(context: Context, closed: LiveEntry[], controls: Controls): Promise<Outcome[]> {
  const policy = await InUsePolicy.create(context, closed, {});
  return executeDelete(context, closed, policy, { ...controls, isBulk: false });
}

/** The records whose session has closed, and, without an entry, those that no longer mean one. */
async function findDue(context: Context): Promise<{ record: Scheduled; entry?: LiveEntry }[]> {
  const { env } = context;
  const waiting = (await context.schedule.read()).scheduled.filter(
    ({ host, retryAt = '' }) => isThisHost(env, host) && retryAt <= env.now().toISOString(),
  );
  if (waiting.length === 0) return [];
  const catalog = await readCatalog(context, unique(waiting.map(({ agent }) => agent)));
  const due: { record: Scheduled; entry?: LiveEntry }[] = [];
  for (const record of waiting) {
    const entry = copyMeant(record, catalog.live);
    if (entry ? await hasClosed(context, record, entry) : isGone(context, catalog, record))
      due.push({ record, entry });
  }
  return due;
}

async function hasClosed(
  { env: { processes } }: Context,
  { askedThrough }: Scheduled,
  { inUse }: LiveEntry,
): Promise<boolean> {
  if (inUse || !askedThrough) return !inUse;
  if (askedThrough.namespace !== (await processes.namespace())) return false;
  return (await lookForProcess(processes, askedThrough, ANY_TIME)).is === 'no';
}

/** A process with other variables does not list that store at all. */
function isGone(context: Context, catalog: Catalog, { agent, store }: Scheduled): boolean {
  const isListed = agentOf(context, agent)?.stores.folders.includes(store) === true;
  return isListed && !gapIn(catalog, agent, 'link');
}

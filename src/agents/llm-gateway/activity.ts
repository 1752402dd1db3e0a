import { isThisHost } from '../../system/hosts';
import { timeAt } from '../../system/json';
import { NO, unknown, yes, type Look } from '../../system/look';
import { signsFor, type SignById } from '../kit/activity';
import type { Sign } from '../kit/description';
import { AGENT_NAME, type GatewayStore } from './places';
import { columnOf, withEveryRecorder, type Row, type Select } from './recorder';
import { isOnServer, type GatewaySession } from './session';

const JOB_COLUMNS = [
  'id',
  'correlation_id',
  'kit_session_id',
  'pid',
  'owner_hostname',
  'lease_deadline',
  'started_at',
  'args_json',
];
/** How long a job may wait in the queue before its process starts. */
const QUEUE_MS = 5 * 60_000;

/** A gateway serves many sessions and keeps its jobs in memory, so nothing here is ours to stop. */
export async function signsOfUse(
  store: GatewayStore,
  sessions: readonly GatewaySession[],
): Promise<Sign<GatewaySession>[]> {
  const closeInstead = 'Wait for the turn to end, or recover its attempt in the gateway.';
  const holder = { description: `${AGENT_NAME} (a Kit turn)`, closeInstead };
  const signs = sessions
    .filter(({ attempting }) => attempting)
    .map(({ sessionId }): SignById => ({ sessionId, activity: 'busy', holder }));
  const jobs = await withEveryRecorder(store, sessions.some(isOnServer), unfinishedJobs);
  for (const { job, sessionIds } of jobs) {
    const running = await lookAtJob(store, job);
    if (running.is === 'no') continue;
    const description = `${AGENT_NAME} (job ${job.id})`;
    const closeInstead = 'Wait for the job, or cancel it in the gateway.';
    const sign: Omit<SignById, 'sessionId'> =
      running.is === 'yes'
        ? { activity: 'busy', holder: { description, closeInstead } }
        : { activity: 'unknown', holder: { description } };
    // With the recorder off, only the program's arguments tell whose job it is.
    const named = (): string[] =>
      sessions.map(({ sessionId }) => sessionId).filter((id) => job.args_json?.includes(`"${id}"`));
    for (const sessionId of sessionIds.length > 0 ? sessionIds : named())
      signs.push({ ...sign, sessionId });
  }
  return signsFor(sessions, signs);
}

export async function unfinishedJobs(
  select: Select,
): Promise<{ job: Row; sessionIds: string[] }[]> {
  const jobs = await select('jobs', JOB_COLUMNS, 'status', ['queued', 'running']);
  const links = await select(
    'gateway_metadata',
    ['request_id'],
    'async_job_id',
    columnOf(jobs, 'id'),
  );
  const requestIds = [...columnOf(jobs, 'correlation_id'), ...columnOf(links, 'request_id')];
  const requests = await select('requests', ['session_id'], 'id', requestIds);
  return jobs.map((job) => {
    const linked = columnOf(
      links.filter((link) => link.async_job_id === job.id),
      'request_id',
    );
    const own = requests.filter(({ id = '' }) => id === job.correlation_id || linked.includes(id));
    return {
      job,
      sessionIds: [...columnOf(own, 'session_id'), ...columnOf([job], 'kit_session_id')],
    };
  });
}

/** A gateway that is killed leaves its jobs marked as running, so the status alone is no sign. */
async function lookAtJob({ env, processes }: GatewayStore, job: Row): Promise<Look<unknown>> {
  const lease = job.lease_deadline === undefined ? undefined : Number(job.lease_deadline);
  if (Number.isNaN(lease) || Number.isNaN(Number(job.pid ?? 0)))
    return unknown('its lease or its pid cannot be understood');
  if (lease !== undefined && lease > env.now().getTime()) return yes(job);
  if (job.pid !== undefined && isThisHost(env, job.owner_hostname ?? env.hostname)) {
    const latestStart = lease ?? (timeAt(job, 'started_at') ?? Infinity) + QUEUE_MS;
    return processes.find(Number(job.pid), latestStart);
  }
  return lease === undefined ? unknown('it has neither a lease nor a process on this host') : NO;
}

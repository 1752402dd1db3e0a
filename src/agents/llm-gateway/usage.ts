import type { Usage } from '../../core/agent';
import { groupBy } from '../../system/collections';
import type { Environment } from '../../system/environment';
import { processTable } from '../../system/processes';
import { AGENT_NAME } from './places';
import { columnOf, withRecorder, type Row, type Select } from './recorder';
import { isOnServer, type GatewaySession } from './session';

const JOB_COLUMNS = [
  'id',
  'correlation_id',
  'kit_session_id',
  'pid',
  'owner_hostname',
  'lease_deadline',
  'started_at',
];
/** How long a job may wait in the queue before its process starts. */
const QUEUE_MS = 5 * 60_000;

/** A gateway serves many sessions and keeps its jobs in memory, so nothing here is ours to stop. */
export async function usageOf(
  env: Environment,
  sessions: readonly GatewaySession[],
): Promise<Map<GatewaySession, Usage>> {
  const usage = new Map<GatewaySession, Usage>();
  for (const [store, own] of groupBy(sessions, (session) => session.store)) {
    const byId = new Map(own.map((session) => [session.sessionId, session]));
    const jobs = await withRecorder(store, own.some(isOnServer), unfinishedJobs);
    for (const { job, sessionIds } of jobs) {
      const use = await usageOfJob(env, job);
      for (const session of sessionIds.flatMap((id) => byId.get(id) ?? [])) {
        if (use && usage.get(session)?.activity !== 'busy') usage.set(session, use);
      }
    }
  }
  for (const session of sessions.filter(({ attempting }) => attempting)) {
    const closeInstead = 'Wait for the turn to end, or recover its attempt in the gateway.';
    usage.set(session, {
      activity: 'busy',
      holders: [{ description: `${AGENT_NAME} (a Kit turn)`, closeInstead }],
    });
  }
  return usage;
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
async function usageOfJob(env: Environment, job: Row): Promise<Usage | undefined> {
  const description = `${AGENT_NAME} (job ${job.id})`;
  const closeInstead = 'Wait for the job, or cancel it in the gateway.';
  const busy: Usage = { activity: 'busy', holders: [{ description, closeInstead }] };
  const lease = job.lease_deadline === undefined ? undefined : Number(job.lease_deadline);
  if (lease !== undefined && lease > env.now().getTime()) return busy;
  if (job.pid !== undefined && (job.owner_hostname ?? env.hostname) === env.hostname) {
    const running = await processTable(env).find(Number(job.pid));
    const latestStart = lease ?? Date.parse(job.started_at ?? '') + QUEUE_MS;
    return running && !(running.startedAt > latestStart) ? busy : undefined;
  }
  return lease === undefined ? { activity: 'unknown', holders: [{ description }] } : undefined;
}

import path from 'node:path';
import type { Holder } from '../../model/activity';
import { namesIn } from '../../system/files';
import { isObject, parseObject, textAt, timeAt, valueAt } from '../../system/json';
import { holderOf, signsFor, type SignById } from '../kit/activity';
import type { Sign, Store } from '../kit/description';
import { doubtfulSign, type ProcessRecord } from '../kit/process-records';
import { textOf } from '../kit/unseen';
import type { ClaudeSession } from './list';
import { AGENT_NAME, rosterOf, shortIdOf, usualStore } from './places';
import { readProcessRecords } from './process-records';
import { unrecordedSigns } from './unrecorded';

export async function signsOfUse(
  store: Store,
  sessions: readonly ClaudeSession[],
): Promise<Sign<ClaudeSession>[]> {
  const [signs, records]: [SignById[], ProcessRecord[]] = [[], []];
  for (const folder of store.twins) {
    const own = await readProcessRecords(store, folder);
    const recorded = await recordedSigns(store, folder, own);
    signs.push(...recorded, ...(await restartingJobs(store, folder, recorded, sessions)));
    records.push(...own);
  }
  return [...signsFor(sessions, signs), ...(await unrecordedSigns(store, sessions, records))];
}

async function recordedSigns(
  store: Store,
  folder: string,
  records: readonly ProcessRecord[],
): Promise<SignById[]> {
  const signs: SignById[] = [];
  for (const record of records) {
    const { sessionId, fields, process: found } = record;
    if (found.is === 'no' || sessionId === undefined) continue;
    if (found.is === 'unknown' || !fields) {
      signs.push(doubtfulSign(AGENT_NAME, record));
      continue;
    }
    const process = found.value;
    // `waiting` is a turn that has paused for an answer.
    const activity = fields.status === 'busy' || fields.status === 'waiting' ? 'busy' : 'open';
    const jobId =
      fields.kind === 'bg' ? (textAt(fields, 'jobId') ?? shortIdOf(sessionId)) : undefined;
    const holder: Holder = jobId
      ? { ...(await jobHolder(store, folder, jobId, process.pid)), process }
      : { ...holderOf(AGENT_NAME, process), stop: { by: 'signal' } };
    signs.push({ sessionId, activity, holder });
  }
  return signs;
}

/** The daemon restarts a job that is signalled, so it must be stopped through `claude stop`. */
async function jobHolder(
  { env, processes }: Store,
  folder: string,
  jobId: string,
  pid: number,
): Promise<Holder> {
  if (!/^\w[\w-]*$/.test(jobId)) {
    const closeInstead = 'Stop it with `claude stop`.';
    return { description: `a ${AGENT_NAME} background job`, closeInstead };
  }
  // An editor's PATH often lacks `claude`, but the job itself runs that program.
  const running = await processes.executableOf(pid);
  const isClaude =
    running !== undefined && /claude(?:\.exe)?$|claude[\\/]versions[\\/][\d.]+$/.test(running);
  const isUsual = folder === usualStore(env) && !env.variables.CLAUDE_CONFIG_DIR;
  return {
    description: `the ${AGENT_NAME} background job ${jobId}`,
    stop: {
      by: 'command',
      program: isClaude ? running : 'claude',
      args: ['stop', jobId],
      variables: isUsual ? env.variables : { ...env.variables, CLAUDE_CONFIG_DIR: folder },
    },
  };
}

/** Between a job's death and its restart only the daemon's roster knows of it. */
async function restartingJobs(
  store: Store,
  folder: string,
  recorded: readonly SignById[],
  sessions: readonly ClaudeSession[],
): Promise<SignById[]> {
  const text = await textOf(rosterOf(folder));
  if (text === undefined) return [];
  const roster = parseObject(text);
  if (!roster) {
    const jobs = await namesIn(path.join(folder, 'jobs'));
    const holder = { description: `${AGENT_NAME}'s daemon, whose roster is damaged` };
    return sessions
      .filter(({ sessionId }) => jobs.includes(shortIdOf(sessionId)) || text.includes(sessionId))
      .map(({ sessionId }) => ({ sessionId, activity: 'unknown', holder }));
  }
  const workers = valueAt(roster, 'workers');
  if (!isObject(workers) || Object.keys(workers).length === 0) return [];
  const pid = Number(valueAt(roster, 'supervisorPid'));
  const daemon = await store.processes.find(pid, timeAt(roster, 'updatedAt') ?? 0);
  if (daemon.is === 'no') return [];

  const signs: SignById[] = [];
  const activity = daemon.is === 'yes' ? 'busy' : 'unknown';
  for (const [jobId, worker] of Object.entries(workers)) {
    const isRecorded = recorded.some(
      ({ holder: { stop } }) => stop?.by === 'command' && stop.args.includes(jobId),
    );
    if (isRecorded) continue;
    const holder = await jobHolder(store, folder, jobId, pid);
    signs.push({ sessionId: textAt(worker, 'sessionId'), activity, holder });
  }
  return signs;
}

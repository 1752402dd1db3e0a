import type { Holder } from '../../model/activity';
import type { Environment } from '../../system/environment';
import { namesIn, readJson } from '../../system/files';
import { isObject, textAt, timeAt, valueAt } from '../../system/json';
import { holderOf, signsFor, type SignById } from '../kit/activity';
import type { Sign, Store } from '../kit/description';
import { findProcesses, signsByProject, type Program } from '../kit/programs';
import type { ClaudeSession } from './list';
import { AGENT_NAME, processRecordsOf, rosterOf, usualStore } from './places';
import { readProcessRecords } from './process-records';

/** Releases up to 2.1.20 are known to write no process record. */
const WRITES_NO_RECORD = /^(?:[01]\.|2\.0\.|2\.1\.(?:1?\d|20)$)/;
const CLAUDE: Program = {
  name: `an older ${AGENT_NAME} in its project`,
  commandLine: /^(?:\S*node\S*\s+)?\S*(?:\bclaude|claude-code[\\/]cli\.js)(?:\s|$)/,
};

export async function signsOfUse(
  store: Store,
  sessions: readonly ClaudeSession[],
): Promise<Sign<ClaudeSession>[]> {
  const signs: SignById[] = [];
  for (const folder of store.twins) {
    const recorded = await recordedSigns(store, folder);
    signs.push(...recorded, ...(await restartingJobs(store, folder, recorded)));
  }
  return [...signsFor(sessions, signs), ...(await oldReleases(store, sessions))];
}

async function recordedSigns(store: Store, folder: string): Promise<SignById[]> {
  const signs: SignById[] = [];
  for (const { sessionId, fields, process: found } of await readProcessRecords(store, folder)) {
    if (found.is === 'no') continue;
    if (found.is === 'unknown') {
      const description = `${AGENT_NAME} (pid ${Number(fields.pid)}, which cannot be checked from here)`;
      signs.push({ sessionId, activity: 'unknown', holder: { description } });
      continue;
    }
    const process = found.value;
    // `waiting` is a turn that has paused for an answer.
    const activity = fields.status === 'busy' || fields.status === 'waiting' ? 'busy' : 'open';
    const jobId =
      fields.kind === 'bg' ? (textAt(fields, 'jobId') ?? sessionId.slice(0, 8)) : undefined;
    const holder: Holder = jobId
      ? { ...(await jobHolder(store.env, folder, jobId, process.pid)), process }
      : { ...holderOf(AGENT_NAME, process), stop: { by: 'signal' } };
    signs.push({ sessionId, activity, holder });
  }
  return signs;
}

/** The daemon restarts a job that is signalled, so it must be stopped through `claude stop`. */
async function jobHolder(
  env: Environment,
  folder: string,
  jobId: string,
  pid: number,
): Promise<Holder> {
  if (!/^\w[\w-]*$/.test(jobId)) {
    const closeInstead = 'Stop it with `claude stop`.';
    return { description: `a ${AGENT_NAME} background job`, closeInstead };
  }
  // An editor's PATH often lacks `claude`, but the job itself runs that program.
  const running = await env.processes.executableOf(pid);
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
  { env, processes }: Store,
  folder: string,
  recorded: readonly SignById[],
): Promise<SignById[]> {
  const roster = await readJson(rosterOf(folder));
  const workers = valueAt(roster, 'workers');
  if (!isObject(workers) || Object.keys(workers).length === 0) return [];
  const pid = Number(valueAt(roster, 'supervisorPid'));
  const daemon = await processes.find(pid, timeAt(roster, 'updatedAt') ?? 0);
  if (daemon.is === 'no') return [];

  const signs: SignById[] = [];
  const activity = daemon.is === 'yes' ? 'busy' : 'unknown';
  for (const [jobId, worker] of Object.entries(workers)) {
    const isRecorded = recorded.some(
      ({ holder: { stop } }) => stop?.by === 'command' && stop.args.includes(jobId),
    );
    if (isRecorded) continue;
    const holder = await jobHolder(env, folder, jobId, pid);
    signs.push({ sessionId: textAt(worker, 'sessionId'), activity, holder });
  }
  return signs;
}

/** An old release's only sign is a process with no record, running in the session's project. */
async function oldReleases(
  store: Store,
  sessions: readonly ClaudeSession[],
): Promise<Sign<ClaudeSession>[]> {
  const old = sessions.filter(({ facts }) => WRITES_NO_RECORD.test(facts.version ?? ''));
  if (old.length === 0) return [];
  const records = await namesIn(processRecordsOf(store.folder));
  const running = await findProcesses(store, CLAUDE);
  const unrecorded = running.filter(({ pid }) => !records.includes(`${pid}.json`));
  return signsByProject(CLAUDE.name, unrecorded, old);
}

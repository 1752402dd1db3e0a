import fs from 'node:fs/promises';
import path from 'node:path';
import type { Holder, Usage } from '../../core/agent';
import { groupBy } from '../../system/collections';
import type { Environment } from '../../system/environment';
import { entryAt, filesIn, readJson } from '../../system/files';
import { isObject, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { projectKey } from '../../system/paths';
import { processTable, type ProcessInfo, type ProcessTable } from '../../system/processes';
import type { ClaudeSession } from './list';
import { AGENT_NAME, defaultStore, type Places } from './places';

/** Releases up to 2.1.20 are known to write no process record. */
const WRITES_NO_RECORD = /^(?:[01]\.|2\.0\.|2\.1\.(?:1?\d|20)$)/;
const CLAUDE_COMMAND = /^(?:\S*node\S*\s+)?\S*(?:\bclaude|claude-code[\\/]cli\.js)(?:\s|$)/;
const CLOCK_SLACK_MS = 3000;
const RANK = ['unknown', 'open', 'busy'];

export interface ProcessRecord {
  file: string;
  sessionId: string;
  fields: JsonObject;
  /** `unknown`: it belongs to another machine or container, or cannot be checked. */
  process: ProcessInfo | 'gone' | 'unknown';
}

interface Sign {
  sessionId: string;
  activity: Usage['activity'];
  holder: Holder;
}

/** The records in `sessions/` that name one of these sessions. */
export async function readProcessRecords(
  env: Environment,
  store: string,
  sessionIds: Pick<ReadonlySet<string>, 'has'>,
): Promise<ProcessRecord[]> {
  const records: ProcessRecord[] = [];
  for (const file of await filesIn(path.join(store, 'sessions'))) {
    if (!/^\d+\.json$/.test(path.basename(file))) continue;
    // A second look, in case Claude Code was writing it.
    const fields = (await readJson(file)) ?? (await readJson(file));
    const sessionId = textAt(fields, 'sessionId');
    if (!isObject(fields) || sessionId === undefined || !sessionIds.has(sessionId)) continue;
    const process = await findProcess(env, fields).catch(() => 'unknown' as const);
    records.push({ file, sessionId, fields, process });
  }
  return records;
}

async function findProcess(
  env: Environment,
  fields: JsonObject,
): Promise<ProcessRecord['process']> {
  const table = processTable(env);
  if (await isForeign(env, table, textAt(fields, 'pidDomain'))) return 'unknown';
  const found = await table.find(Number(fields.pid));
  if (!found) return 'gone';
  const { procStart } = fields;
  if (
    env.platform === 'linux' &&
    (typeof procStart === 'string' || typeof procStart === 'number')
  ) {
    return found.start === String(procStart) ? found : 'gone';
  }
  // A process that already ran when the record was written had that pid then, so it wrote it.
  const writtenAt = timeAt(fields, 'startedAt');
  if (writtenAt === undefined) return 'unknown';
  return found.startedAt <= writtenAt + CLOCK_SLACK_MS ? found : 'gone';
}

/** On Linux a domain is `linux:<machine id>:pid:[<namespace>]`. */
async function isForeign(
  env: Environment,
  table: ProcessTable,
  domain: string | undefined,
): Promise<boolean> {
  if (domain === undefined) return false;
  const [, machine, namespace] = /^linux:([^:]*):(pid:\[\d+\])$/.exec(domain) ?? [];
  if (env.platform !== 'linux') return domain.startsWith('linux:');
  if (namespace !== (await table.namespace())) return true;
  const ours = (await fs.readFile('/etc/machine-id', 'utf8').catch(() => '')).trim();
  return ours !== '' && machine !== '' && machine !== ours;
}

export async function usageOf(
  env: Environment,
  places: Places,
  sessions: readonly ClaudeSession[],
): Promise<Map<ClaudeSession, Usage>> {
  const usage = new Map<ClaudeSession, Usage>();
  for (const [store, own] of groupBy(sessions, (session) => session.store)) {
    // Few sessions have a record, so a set of all the ids would cost more than it saves.
    const ids = { has: (id: string) => own.some(({ sessionId }) => sessionId === id) };
    const signs = await oldReleases(env, store, own);
    for (const each of places.sharing(store)) {
      const recorded = await recordedSigns(env, each, await readProcessRecords(env, each, ids));
      signs.push(...recorded, ...(await restartingJobs(env, each, recorded)));
    }
    if (signs.length === 0) continue;
    const byId = groupBy(signs, (sign) => sign.sessionId);
    for (const session of own) {
      const found = byId
        .get(session.sessionId)
        ?.toSorted((a, b) => RANK.indexOf(b.activity) - RANK.indexOf(a.activity));
      if (found?.[0])
        usage.set(session, {
          activity: found[0].activity,
          holders: found.map((sign) => sign.holder),
        });
    }
  }
  return usage;
}

async function recordedSigns(
  env: Environment,
  store: string,
  records: readonly ProcessRecord[],
): Promise<Sign[]> {
  const signs: Sign[] = [];
  for (const { sessionId, fields, process } of records) {
    if (process === 'gone') continue;
    if (process === 'unknown') {
      const description = `${AGENT_NAME} (pid ${Number(fields.pid)}, which cannot be checked from here)`;
      signs.push({ sessionId, activity: 'unknown', holder: { description } });
      continue;
    }
    // `waiting` is a turn that has paused for an answer.
    const activity = fields.status === 'busy' || fields.status === 'waiting' ? 'busy' : 'open';
    const jobId =
      fields.kind === 'bg' ? (textAt(fields, 'jobId') ?? sessionId.slice(0, 8)) : undefined;
    const holder: Holder = jobId
      ? { ...(await jobHolder(env, store, jobId, process.pid)), process }
      : { description: `${AGENT_NAME} (pid ${process.pid})`, process, stop: { by: 'signal' } };
    signs.push({ sessionId, activity, holder });
  }
  return signs;
}

/** The daemon restarts a job that is signalled, so it must be stopped through `claude stop`. */
async function jobHolder(
  env: Environment,
  store: string,
  jobId: string,
  pid: number,
): Promise<Holder> {
  if (!/^\w[\w-]*$/.test(jobId)) {
    return {
      description: `a ${AGENT_NAME} background job`,
      closeInstead: 'Stop it with `claude stop`.',
    };
  }
  // An editor's PATH often lacks `claude`, but the job itself runs that program.
  const running = await processTable(env).executableOf(pid);
  const isClaude =
    running !== undefined && /claude(?:\.exe)?$|claude[\\/]versions[\\/][\d.]+$/.test(running);
  const variables = { ...env.variables, CLAUDE_CONFIG_DIR: store };
  const isDefault = store === defaultStore(env) && !env.variables.CLAUDE_CONFIG_DIR;
  return {
    description: `the ${AGENT_NAME} background job ${jobId}`,
    stop: {
      by: 'command',
      program: isClaude ? running : 'claude',
      args: ['stop', jobId],
      variables: isDefault ? env.variables : variables,
    },
  };
}

/** Between a job's death and its restart only the daemon's roster knows of it. */
async function restartingJobs(
  env: Environment,
  store: string,
  recorded: readonly Sign[],
): Promise<Sign[]> {
  const roster = await readJson(path.join(store, 'daemon', 'roster.json'));
  const workers = valueAt(roster, 'workers');
  if (!isObject(workers) || Object.keys(workers).length === 0) return [];
  const daemon = await processTable(env).find(Number(valueAt(roster, 'supervisorPid')));
  if (!daemon || daemon.startedAt > (timeAt(roster, 'updatedAt') ?? 0) + CLOCK_SLACK_MS) return [];
  const signs: Sign[] = [];
  for (const [jobId, worker] of Object.entries(workers)) {
    const sessionId = textAt(worker, 'sessionId');
    const isKnown = recorded.some(
      ({ holder: { stop } }) => stop?.by === 'command' && stop.args.includes(jobId),
    );
    if (sessionId && !isKnown) {
      signs.push({
        sessionId,
        activity: 'busy',
        holder: await jobHolder(env, store, jobId, daemon.pid),
      });
    }
  }
  return signs;
}

/** An old release's only sign is a process with no record, running in the session's project. */
async function oldReleases(
  env: Environment,
  store: string,
  sessions: readonly ClaudeSession[],
): Promise<Sign[]> {
  const old = sessions.filter(({ facts }) => WRITES_NO_RECORD.test(facts.version ?? ''));
  if (old.length === 0) return [];
  const table = processTable(env);
  const signs: Sign[] = [];
  for (const { pid, commandLine } of await table.all()) {
    if (
      !CLAUDE_COMMAND.test(commandLine) ||
      (await entryAt(path.join(store, 'sessions', `${pid}.json`)))
    )
      continue;
    const folder = await table.cwdOf(pid);
    for (const { sessionId, cwd } of old) {
      if (folder === undefined || cwd === null || projectKey(cwd) !== projectKey(folder)) continue;
      const description = `an older ${AGENT_NAME} (pid ${pid}) that runs in its project`;
      signs.push({ sessionId, activity: 'unknown', holder: { description } });
    }
  }
  return signs;
}

import path from 'node:path';
import { entryAt, readJson } from '../../system/files';
import { valueAt } from '../../system/json';
import { look, valueOf, type Look } from '../../system/look';
import type { ProcessInfo } from '../../system/processes/table';
import { IN_LIST } from '../../system/sqlite/database';
import { holderOf } from '../kit/activity';
import type { Sign } from '../kit/description';
import { namesSeenIn } from './folders';
import { defaultDatabaseOf, stateFolderOf, type OpenCodeStore } from './places';
import { earliestStart, type OpenCodeProcess } from './processes';
import { openSeen } from './schema';
import { idsByDatabase, isInVersion2, type OpenCodeSession } from './session';

// OpenCode 2 does its work in a service that outlives its clients. So that it runs says nothing of
// any one session: the session's rows must show work too.

const SERVICE_FILE = /^service(?:-[\w.-]+)?\.json$/;
const CLOSE_INSTEAD = 'Let the reply finish, interrupt it there, or run `opencode service stop`.';

interface Work {
  sessionId: string;
  file: string;
  since: number;
  /** A turn, or a command or subagent that runs in the background. */
  isTurn: boolean;
}

/** Work with no server is what a crash left. The next service takes it up again unasked. */
export async function signsOfWork(
  store: OpenCodeStore,
  sessions: readonly OpenCodeSession[],
  running: readonly OpenCodeProcess[],
): Promise<Sign<OpenCodeSession>[]> {
  const byId = new Map(sessions.filter(isInVersion2).map((each) => [each.sessionId, each]));
  if (byId.size === 0) return [];
  const { name } = store.distribution;
  const serviceName = `${name}'s service`;
  const recorded = await recordedServices(store);
  const services = recorded.is === 'yes' ? recorded.value : [];
  const others = running.filter(
    ({ role, pid }) =>
      (role === 'service' || role === 'server') && !services.some((each) => each.pid === pid),
  );
  if (recorded.is === 'no' && others.length === 0) return [];

  return unfinishedWork([...byId.values()]).flatMap(({ sessionId, file, since, isTurn }) => {
    const session = byId.get(sessionId) as OpenCodeSession;
    const signs = [...services, ...others].map((server): Sign<OpenCodeSession> => {
      const isService = services.includes(server);
      const holder = holderOf(isService ? serviceName : name, server);
      const isItsServer =
        since >= earliestStart(server) || (isService && file === defaultDatabaseOf(store));
      if (!isItsServer) return { session, activity: 'unknown', holder };
      return isTurn
        ? { session, activity: 'busy', holder: { ...holder, closeInstead: CLOSE_INSTEAD } }
        : { session, activity: 'open', holder };
    });
    if (recorded.is !== 'unknown') return signs;
    const description = `${serviceName}, which may be running (${recorded.reason})`;
    return [...signs, { session, activity: 'unknown', holder: { description } }];
  });
}

/** Only the pid is taken from a service's file, which has its password too. A crash leaves the file. */
function recordedServices(store: OpenCodeStore): Promise<Look<ProcessInfo[]>> {
  return look(async () => {
    const folder = stateFolderOf(store);
    const services: ProcessInfo[] = [];
    for (const name of (await namesSeenIn(folder)).filter((each) => SERVICE_FILE.test(each))) {
      const file = path.join(folder, name);
      const pid = valueAt(await readJson(file), 'pid');
      const stats = await entryAt(file);
      if (!stats) continue;
      if (!Number.isInteger(pid) || Number(pid) <= 0) throw new Error(`${file} is damaged`);
      const found = await store.processes.find(Number(pid), stats.mtimeMs);
      if (found.is !== 'no') services.push(valueOf(found));
    }
    return services.length > 0 ? services : undefined;
  });
}

function unfinishedWork(sessions: readonly OpenCodeSession[]): Work[] {
  return idsByDatabase(sessions).flatMap(([file, ids]) => {
    using database = openSeen(file);
    const workIn = (sql: string, isTurn: boolean): Work[] =>
      database
        .all(sql, ids)
        .map(({ id, since }) => ({ sessionId: String(id), file, since: Number(since), isTurn }));
    const hasNotEnded = database.has('session_v2', 'time_busy', 'time_idle')
      ? '(time_idle IS NULL OR time_busy IS NULL OR time_busy > time_idle)'
      : 'true';
    const turns = `SELECT id, time_suspended AS since FROM session_v2 WHERE time_suspended IS NOT NULL AND ${hasNotEnded} AND +id ${IN_LIST}`;
    const jobs = `SELECT session_id AS id, time_created AS since FROM job WHERE status = 'running' AND +session_id ${IN_LIST}`;
    return [
      ...(database.has('session_v2', 'time_suspended') ? workIn(turns, true) : []),
      ...(database.has('job', 'session_id', 'status', 'time_created') ? workIn(jobs, false) : []),
    ];
  });
}

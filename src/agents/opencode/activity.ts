import { memoize } from '../../system/collections';
import { known } from '../../system/look';
import { projectKey, projectKeys } from '../../system/paths';
import { holderOf } from '../kit/activity';
import type { Sign } from '../kit/description';
import { processesIn } from '../kit/programs';
import type { OpenCodeStore } from './places';
import { earliestStart, findOpenCode, type OpenCodeProcess } from './processes';
import { openSeen } from './schema';
import { signsOfWork } from './service';
import { idsByDatabase, isInVersion2, type OpenCodeSession } from './session';
import { messageOrder } from './tables';
import { tabLists } from './tabs';

/** Prompts can queue up behind the reply that is being written. */
const LAST_MESSAGES = 8;

/** OpenCode leaves no sign of an open session, and no process of it is ever ended: it serves many. */
export async function signsOfUse(
  store: OpenCodeStore,
  sessions: readonly OpenCodeSession[],
): Promise<Sign<OpenCodeSession>[]> {
  const running = await findOpenCode(store);
  const clients = running.filter(({ role }) => role !== 'service');
  return [
    ...(await signsOfWork(store, sessions, running)),
    ...signsOfProcesses(store.distribution.name, sessions, clients),
    ...(await signsOfTabs(store, sessions, clients)),
  ];
}

/** A tab can hold a session of any project. It stays in the file when the interface quits. */
async function signsOfTabs(
  store: OpenCodeStore,
  sessions: readonly OpenCodeSession[],
  running: readonly OpenCodeProcess[],
): Promise<Sign<OpenCodeSession>[]> {
  const terminals = running.filter(({ role }) => role === 'terminal');
  if (terminals.length === 0) return [];
  const lists = await known(() => tabLists(store));
  return terminals.flatMap((process) => {
    const shown =
      lists.is === 'yes' &&
      new Set(
        lists.value
          .filter(({ cwd = null }) => processesIn([process], cwd).length > 0)
          .flatMap(({ ids }) => ids),
      );
    const holder = holderOf(store.distribution.name, process);
    return sessions
      .filter((session) => isInVersion2(session) && (!shown || shown.has(session.sessionId)))
      .map((session): Sign<OpenCodeSession> => ({ session, activity: 'unknown', holder }));
  });
}

function signsOfProcesses(
  name: string,
  sessions: readonly OpenCodeSession[],
  running: readonly OpenCodeProcess[],
): Sign<OpenCodeSession>[] {
  if (running.length === 0) return [];
  const inFolder = memoize((cwd: string) => processesIn(running, cwd));
  const keysOf = memoize(projectKeys);
  const mayServe = (process: OpenCodeProcess, session: OpenCodeSession): boolean => {
    if (process.cwd === undefined || process.commandLine.includes(session.sessionId)) return true;
    if (process.role === 'server' && session.updatedAt >= earliestStart(process)) return true;
    const { cwd, projectTop } = session;
    if (cwd !== null && inFolder(cwd).includes(process)) return true;
    // Anywhere in a git project, it offers all of that project's sessions.
    const folder = `${projectKey(process.cwd)}/`;
    return (
      projectTop !== undefined && keysOf(projectTop).some((top) => folder.startsWith(`${top}/`))
    );
  };
  const served = sessions
    .map((session) => ({ session, by: running.filter((process) => mayServe(process, session)) }))
    .filter(({ by }) => by.length > 0);
  const since = Math.min(...running.map(earliestStart));
  const unfinished = unfinishedReplies(
    served.map(({ session }) => session),
    since,
  );
  return served.flatMap(({ session, by }) => {
    // A reply that began before a process did is what a crash left.
    const begunAt = unfinished.get(session.sessionId) ?? -Infinity;
    const writers = by.filter((process) => begunAt >= earliestStart(process));
    const closeInstead = `Let the reply finish, interrupt it there, or quit ${name}.`;
    return (writers.length > 0 ? writers : by).map((process): Sign<OpenCodeSession> => {
      const holder = holderOf(name, process);
      return writers.length > 0
        ? { session, activity: 'busy', holder: { ...holder, closeInstead } }
        : { session, activity: 'unknown', holder };
    });
  });
}

/** When each 1.x session's last reply began, for those in which it has not ended. */
function unfinishedReplies(
  sessions: readonly OpenCodeSession[],
  since: number,
): Map<string, number> {
  const begun = new Map<string, number>();
  for (const [file, ids] of idsByDatabase(sessions)) {
    using database = openSeen(file);
    const order = messageOrder(database);
    if (!order) continue;
    const sql = `
      SELECT session_id AS id, max(time_created) AS begun, data ->> '$.time.completed' AS completed
      FROM json_each(?) AS wanted CROSS JOIN message ON message.rowid IN (
        SELECT rowid FROM message WHERE session_id = wanted.value ORDER BY ${order} DESC LIMIT ${LAST_MESSAGES})
      WHERE time_created >= ? AND iif(json_valid(data), data ->> '$.role', '') = 'assistant'
      GROUP BY session_id`;
    for (const row of database.rows(sql, ids, since))
      if (row.completed === null) begun.set(String(row.id), Number(row.begun));
  }
  return begun;
}

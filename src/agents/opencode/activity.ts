import { memoize } from '../../system/collections';
import { projectKey, projectKeys } from '../../system/paths';
import { Database } from '../../system/sqlite/database';
import { holderOf } from '../kit/activity';
import type { Sign, Store } from '../kit/description';
import { processesIn } from '../kit/programs';
import { AGENT_NAME } from './places';
import { findOpenCode, type OpenCodeProcess } from './processes';
import { idsByDatabase, type OpenCodeSession } from './session';
import { messageOrder } from './tables';

/** A process's start time is only this exact. */
const START_SLACK_MS = 2000;
/** Prompts can queue up behind the reply that is being written. */
const LAST_MESSAGES = 8;

/** OpenCode leaves no sign of an open session, and no process of it is ever ended: it serves many. */
export async function signsOfUse(
  store: Store,
  sessions: readonly OpenCodeSession[],
): Promise<Sign<OpenCodeSession>[]> {
  const running = await findOpenCode(store);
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
    const closeInstead = 'Let the reply finish, interrupt it there, or quit OpenCode.';
    return (writers.length > 0 ? writers : by).map((process): Sign<OpenCodeSession> => {
      const holder = holderOf(AGENT_NAME, process);
      return writers.length > 0
        ? { session, activity: 'busy', holder: { ...holder, closeInstead } }
        : { session, activity: 'unknown', holder };
    });
  });
}

function earliestStart({ startedAt }: OpenCodeProcess): number {
  return startedAt - START_SLACK_MS;
}

/** When each session's last reply began, for those in which it has not ended. */
function unfinishedReplies(
  sessions: readonly OpenCodeSession[],
  since: number,
): Map<string, number> {
  const begun = new Map<string, number>();
  for (const [file, ids] of idsByDatabase(sessions)) {
    using database = Database.open(file);
    const order = database && messageOrder(database);
    if (!database || !order) continue;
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

import path from 'node:path';
import { holderOf } from '../kit/activity';
import type { Sign } from '../kit/description';
import { foldersSeenIn, namesSeenIn } from '../opencode/folders';
import type { OpenCodeStore } from '../opencode/places';
import { findOpenCode } from '../opencode/processes';
import type { OpenCodeSession } from '../opencode/session';

/** Each has a folder for a session, with a file for each prompt that it is to be sent later. */
const SCHEDULES = ['wakeup', 'cron'];

/** A server keeps the timers of every project that it has opened, however old their sessions are. */
export async function signsOfSchedules(
  store: OpenCodeStore,
  sessions: readonly OpenCodeSession[],
): Promise<Sign<OpenCodeSession>[]> {
  const servers = (await findOpenCode(store)).filter(({ role }) => role === 'server');
  if (servers.length === 0) return [];
  const scheduled = new Set<string>();
  for (const kind of SCHEDULES) {
    for (const folder of await foldersSeenIn(path.join(store.folder, 'storage', kind)))
      if ((await namesSeenIn(folder)).length > 0) scheduled.add(path.basename(folder));
  }
  const holders = servers.map((server) => holderOf(store.distribution.name, server));
  return sessions
    .filter(({ sessionId }) => scheduled.has(sessionId))
    .flatMap((session) =>
      holders.map((holder): Sign<OpenCodeSession> => ({ session, activity: 'unknown', holder })),
    );
}

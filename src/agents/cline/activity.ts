import type { Postponement, Removal } from '../../model/agent';
import type { ProgramInFolder } from '../../system/processes/snapshot';
import { START_SLACK_MS } from '../../system/processes/table';
import { DAY_MS } from '../../system/time';
import { holderOf } from '../kit/activity';
import type { Sign } from '../kit/description';
import { commandLineOf, findProcesses, type Program } from '../kit/programs';
import { postponeInState, runningEditors, signsOfTasks } from '../kit/tasks/activity';
import { databasesOf, HUB_EVENTS, select } from './databases';
import { CLINE, isTask, promptHistoryOf, type ClineSession, type ClineStore } from './places';

const HUB = /\s--cline-hub-daemon(?:\s|$)/;
const COMMAND = commandLineOf('\\.?cline', 'cline/dist/cli.mjs', 'cline-core.js');
const PROGRAM: Program = {
  name: CLINE.name,
  commandLine: new RegExp(`${COMMAND.source}|${HUB.source}`, 'i'),
};
const EVENTS_KEPT_MS = 7 * DAY_MS;

/** A resumed session keeps its old pid and status, and any project's can be opened from anywhere. */
export async function signsOfUse(
  store: ClineStore,
  all: readonly ClineSession[],
): Promise<Sign<ClineSession>[]> {
  const sessions = all.filter((each) => !isTask(each));
  const signs = await signsOfTasks(store, all.filter(isTask));
  if (store.users.length > 0) return signs;
  const mark = (some: readonly ClineSession[], holder: Sign<never>['holder']): void => {
    for (const session of some) signs.push({ session, activity: 'unknown', holder });
  };
  for (const each of await findProcesses(store, PROGRAM)) {
    if (!HUB.test(each.commandLine)) mark(all, holderOf(CLINE.name, each));
    else {
      const loaded = await loadedBy(store, each);
      const description = `Cline's hub (pid ${each.pid}), which \`cline hub stop\` ends`;
      mark(
        sessions.filter(({ sessionId }) => loaded?.has(sessionId) ?? true),
        { description, process: each },
      );
    }
  }
  // The extension may run a session itself, and writes nothing until the turn ends.
  for (const { holder } of await runningEditors(store)) mark(sessions, holder);
  return signs;
}

/**
 * The sessions that the hub has events of. It keeps them after their terminal has quit, and writes them
 * anew from memory. `undefined` if some of its events may be missing.
 */
async function loadedBy(
  store: ClineStore,
  hub: ProgramInFolder,
): Promise<Set<unknown> | undefined> {
  const since = hub.startedAt - START_SLACK_MS;
  const databases = await databasesOf(store, HUB_EVENTS);
  if (databases.length === 0 || store.env.now().getTime() - since > EVENTS_KEPT_MS)
    return undefined;
  const loaded = new Set<unknown>();
  for (const { file } of databases) {
    if (select(file, 'hub_events', 'count(*)').length === 0) return undefined;
    // It drops the oldest once there are too many.
    const [oldest] = select(
      file,
      'hub_events',
      'sequence, created_at',
      'ORDER BY sequence LIMIT 1',
    );
    if (oldest && oldest.sequence !== 1 && Number(oldest.created_at) >= since) return undefined;
    for (const row of select(
      file,
      'hub_events',
      'DISTINCT session_id',
      'WHERE created_at >= ?',
      since,
    ))
      loaded.add(row.session_id);
  }
  return loaded;
}

export async function postpone(
  main: ClineStore,
  removal: Removal,
): Promise<Postponement | undefined> {
  const isHistory = removal.path === promptHistoryOf(main);
  if (!isHistory && !(removal.isSlow && removal.path.endsWith('.db')))
    return postponeInState(main, removal);
  const running = await findProcesses(main, PROGRAM);
  if (isHistory) {
    const terminal = running.find(({ commandLine }) => !HUB.test(commandLine));
    return terminal && { reason: `Cline (pid ${terminal.pid}) may write its prompts back` };
  }
  const reason = 'Cline is running. Quit it, and end its hub with `cline hub stop`';
  return running.length > 0 ? { reason, leaveUntouched: true } : undefined;
}

import path from 'node:path';
import type { Holder } from '../../model/activity';
import { memoize } from '../../system/collections';
import { pathFromVariable } from '../../system/environment';
import { entryAt, exists, namesIn } from '../../system/files';
import { known } from '../../system/look';
import type { ProgramInFolder } from '../../system/processes/snapshot';
import { holderOf } from '../kit/activity';
import type { Sign, Store } from '../kit/description';
import { uuidsIn } from '../kit/ids';
import type { ProcessRecord } from '../kit/process-records';
import { processesIn } from '../kit/programs';
import { Unseen } from '../kit/unseen';
import type { ClaudeSession } from './list';
import { AGENT_NAME, folderNameOf, processRecordsOf, projectsOf, shortIdOf } from './places';
import { claudeProcesses, optionOf } from './program';
import { teamKey, teamsIn, type Team } from './teams';

// A process that names no session in a record makes `unknown` only those that it could hold.

/** Releases up to 2.1.20 are known to write no process record. */
const WRITES_NO_RECORD = /^(?:[01]\.|2\.0\.|2\.1\.(?:1?\d|20)$)/;
/** A process's start time is good to a second or two. */
const START_SLACK_MS = 2000;

interface Suspect {
  holder: Holder;
  mayHold: (session: ClaudeSession) => boolean;
}

export async function unrecordedSigns(
  store: Store,
  sessions: readonly ClaudeSession[],
  records: readonly ProcessRecord[],
): Promise<Sign<ClaudeSession>[]> {
  if (sessions.length === 0) return [];
  const current = records.filter(({ process }) => process.is !== 'no');
  const suspects = await processesWithoutRecord(store, new Set(current.map(({ pid }) => pid)));
  for (const record of current)
    if (record.sessionId === undefined) suspects.push(await writerOf(store, record));
  return suspects.flatMap(({ holder, mayHold }) =>
    sessions.filter(mayHold).map((session) => ({ session, activity: 'unknown', holder }) as const),
  );
}

async function processesWithoutRecord(store: Store, recorded: Set<number>): Promise<Suspect[]> {
  const running = await known(() => claudeProcesses(store));
  if (running.is === 'unknown') {
    const description = `${AGENT_NAME}, whose processes cannot be listed (${running.reason})`;
    const leads = await leadFinder(store, () => true);
    const mayHold = (session: ClaudeSession): boolean =>
      mayBeOld(session) || session.facts.team !== undefined || leads(session);
    return [{ holder: { description }, mayHold }];
  }
  const suspects: Suspect[] = [];
  for (const process of running.value) {
    const { pid, cwd } = process;
    if (recorded.has(pid) || (await hasRecordNearby(store, process))) continue;
    const team = optionOf(process, '--team-name');
    // A wrapper script that has started the program is not a second holder.
    const isLauncher = running.value.some((child) => child.parentPid === pid && child.cwd === cwd);
    if (team !== undefined) suspects.push(await teammate(store, process, team));
    else if (!isLauncher) suspects.push(inItsProject(process));
  }
  return suspects;
}

/** It serves another store, such as `~/.claude-work`, and has its record there. */
async function hasRecordNearby(
  { env, twins }: Store,
  { pid, startedAt }: ProgramInFolder,
): Promise<boolean> {
  // Without an answer the process stays a suspect.
  const found = await known(async () => {
    const names = (await namesIn(env.home)).filter((name) => name.startsWith('.claude'));
    const folders = names.map((name) => path.join(env.home, name));
    for (const folder of [pathFromVariable(env, 'CLAUDE_CONFIG_DIR') ?? [], folders].flat()) {
      const file = path.join(processRecordsOf(folder), `${pid}.json`);
      const writtenAt = twins.includes(folder) ? undefined : (await entryAt(file))?.mtimeMs;
      if (writtenAt !== undefined && writtenAt >= startedAt - START_SLACK_MS) return true;
    }
    return false;
  });
  return found.is === 'yes' && found.value;
}

/** It holds its own session, and keeps its lead's in use through the team's folders. */
async function teammate(store: Store, process: ProgramInFolder, team: string): Promise<Suspect> {
  const member = optionOf(process, '--agent-name');
  const isNamed = namedBy(process);
  const leads = await leadFinder(store, ({ name }) => teamKey(name) === teamKey(team));
  const isInProject = projectTest(process);
  return {
    holder: holderOf(`a teammate in ${AGENT_NAME}`, process),
    mayHold(session) {
      const { team: its, firstMessage } = session.facts;
      if (isNamed(session) || leads(session)) return true;
      // The system's command line does not show where a name with a space ends.
      if (its?.name.split(' ')[0] === team)
        return member === undefined || (its.member ?? member).split(' ')[0] === member;
      if (session.isUnread) return isInProject(session);
      // Until its first message, nothing in a session names the team.
      return firstMessage === undefined && isInProject(session) && isWrittenSince(process, session);
    },
  };
}

function inItsProject(process: ProgramInFolder): Suspect {
  const [isNamed, isInProject] = [namedBy(process), projectTest(process)];
  return {
    holder: holderOf(`a ${AGENT_NAME} that keeps no record of its session`, process),
    mayHold: (session) =>
      isNamed(session) ||
      ((mayBeOld(session) || isWrittenSince(process, session)) && isInProject(session)),
  };
}

/** Its record cannot be read. It may have resumed any session of its project, and written nothing yet. */
async function writerOf(store: Store, { pid, process: found }: ProcessRecord): Promise<Suspect> {
  const holder = { description: `${AGENT_NAME} (pid ${pid}, whose record cannot be read)` };
  const all = await known(() => store.processes.all());
  const running = all.is === 'yes' ? all.value.find((each) => each.pid === pid) : undefined;
  const cwd = await store.processes.cwdOf(pid);
  const project = path.join(projectsOf(store.folder), folderNameOf(cwd));
  // Unless it runs in a project that has sessions, nothing narrows it down.
  if (found.is !== 'yes' || !running || cwd === undefined || !(await exists(project)))
    return { holder, mayHold: () => true };
  const process = { ...running, cwd };
  const [isNamed, isInProject] = [namedBy(process), projectTest(process)];
  return {
    holder,
    mayHold: (session) =>
      isNamed(session) || isInProject(session) || isWrittenSince(process, session),
  };
}

/** Builds a function that says whether a session leads one of the wanted teams, or may. */
async function leadFinder(
  { twins }: Store,
  isWanted: (team: Team) => boolean,
): Promise<(session: ClaudeSession) => boolean> {
  const unseen = new Unseen();
  const teams = (await Promise.all(twins.map((each) => teamsIn(each, unseen)))).flat();
  const wanted = teams.filter(isWanted);
  const isInDoubt = unseen.places.some((place) =>
    wanted.some(({ folders }) => folders.includes(place.path)),
  );
  const leads = new Set(wanted.map(({ lead }) => lead));
  return ({ sessionId }) => isInDoubt || leads.has(sessionId) || leads.has(shortIdOf(sessionId));
}

/** As by `--resume`, `--session-id` or `--parent-session-id`. */
function namedBy({ commandLine }: ProgramInFolder): (session: ClaudeSession) => boolean {
  const ids = uuidsIn(commandLine.toLowerCase());
  return ({ sessionId }) => ids.includes(sessionId.toLowerCase());
}

function projectTest(process: ProgramInFolder): (session: ClaudeSession) => boolean {
  const runsIn = memoize((project: string | null) => processesIn([process], project).length > 0);
  return ({ cwd, usedIn = [] }) => [cwd, ...usedIn].some(runsIn);
}

function isWrittenSince({ startedAt }: ProgramInFolder, { modifiedAt }: ClaudeSession): boolean {
  return modifiedAt >= startedAt - START_SLACK_MS;
}

function mayBeOld({ facts, isUnread }: ClaudeSession): boolean {
  return isUnread === true || WRITES_NO_RECORD.test(facts.version ?? '');
}

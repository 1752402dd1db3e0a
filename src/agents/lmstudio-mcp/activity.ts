import path from 'node:path';
import type { Holder } from '../../model/activity';
import type { Environment } from '../../system/environment';
import { textAt, timeAt, valueAt } from '../../system/json';
import { known, NO, unknown, yes, type Look } from '../../system/look';
import { lookAtPath } from '../../system/presence';
import { signsFor, type SignById } from '../kit/activity';
import type { SessionIn, Sign, Store } from '../kit/description';
import { filesAndLinksIn } from './entries';
import { headOf, salvage } from './head';
import { sessionsOf, STALE_MS, stemOf, TASK_ID, tasksOf } from './places';

/** A lock this young may not have its pid yet. */
const UNWRITTEN_MS = 2000;

/** A lock or a task whose heartbeat is fresh, or may be. */
interface FreshFile {
  file: string;
  time: number;
  isBlank: boolean;
  /** As much as can be read of it. */
  content?: unknown;
}

export async function signsOfUse(
  store: Store,
  sessions: readonly SessionIn[],
): Promise<Sign<SessionIn>[]> {
  const { env, folder, processes } = store;
  const ageOf = (time: number): number => env.now().getTime() - time;
  const signs: SignById[] = [];
  const add = (worker: Look<unknown>, sessionId: string | undefined, holder: Holder): void => {
    const activity = worker.is === 'yes' ? 'busy' : 'unknown';
    if (worker.is !== 'no') signs.push({ sessionId, activity, holder });
  };
  const addUnreadable = (file: string, ids: readonly string[]): void => {
    const description = `LM Studio, whose ${path.basename(file)} cannot be read`;
    for (const id of ids) add(unknown(description), id, { description });
  };

  for (const fresh of await freshFiles(env, sessionsOf(folder), '.lock')) {
    const { file, time, isBlank, content } = fresh;
    const pid = valueAt(content, 'pid');
    const holder = taskHolder(folder, textAt(content, 'task_id') ?? '');
    if (typeof pid === 'number') add(await processes.find(pid, time), stemOf(file), holder);
    else if (isBlank) add(ageOf(time) < UNWRITTEN_MS ? yes(file) : NO, stemOf(file), holder);
    else addUnreadable(file, [stemOf(file)]);
  }
  for (const { file, time, content } of await freshFiles(env, tasksOf(folder), '.json')) {
    const [status, sessionId] = [textAt(content, 'status'), textAt(content, 'session_id')];
    const [pid, beat] = [valueAt(content, 'pid'), timeAt(content, 'heartbeat_at') ?? time];
    const mayRun = (status === undefined || status === 'running') && ageOf(beat) < STALE_MS;
    if (!mayRun || !TASK_ID.test(stemOf(file))) continue;
    if (status && sessionId && typeof pid === 'number')
      add(await processes.find(pid, beat), sessionId, taskHolder(folder, stemOf(file)));
    else addUnreadable(file, sessionId ? [sessionId] : sessions.map((each) => each.sessionId));
  }
  return signsFor(sessions, signs);
}

/** It names no process: the server has other sessions, and goes on running once the task has stopped. */
function taskHolder(store: string, taskId: string): Holder {
  if (!TASK_ID.test(taskId))
    return { description: 'a request to LM Studio', closeInstead: 'Wait for its answer.' };
  const cancel = path.join(tasksOf(store), `${taskId}.cancel`);
  return { description: `LM Studio's task ${taskId}`, stop: { by: 'file', path: cancel } };
}

/** Every heartbeat touches its file, so the older ones need not be read. */
async function freshFiles(env: Environment, folder: string, ending: string): Promise<FreshFile[]> {
  const now = env.now().getTime();
  const fresh: FreshFile[] = [];
  for (const { file } of await filesAndLinksIn(folder)) {
    const found = file.endsWith(ending) ? await lookAtPath(file) : NO;
    if (found.is === 'unknown') fresh.push({ file, time: now, isBlank: false });
    if (found.is !== 'yes' || !found.value.isFile()) continue;
    const { mtimeMs: time, size } = found.value;
    if (now - time >= STALE_MS) continue;
    const read = await known(() => salvage(headOf(file, size)));
    const content = read.is === 'yes' ? read.value : undefined;
    fresh.push({ file, time, isBlank: size === 0, content });
  }
  return fresh;
}

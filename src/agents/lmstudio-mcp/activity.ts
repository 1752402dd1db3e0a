import fs from 'node:fs';
import path from 'node:path';
import type { Holder } from '../../model/activity';
import type { Environment } from '../../system/environment';
import { filesIn, readJson } from '../../system/files';
import { textAt, timeAt, valueAt } from '../../system/json';
import { NO, yes, type Look } from '../../system/look';
import { signsFor, type SignById } from '../kit/activity';
import type { SessionIn, Sign, Store } from '../kit/description';
import { sessionsOf, STALE_MS, stemOf, TASK_ID, tasksOf } from './places';

/** A lock this young may not have its pid yet. */
const UNWRITTEN_MS = 2000;
export async function signsOfUse(
  store: Store,
  sessions: readonly SessionIn[],
): Promise<Sign<SessionIn>[]> {
  const { env, folder, processes } = store;
  const ageOf = (time: number): number => env.now().getTime() - time;
  const signs: SignById[] = [];
  const add = (worker: Look<unknown>, sessionId: string | undefined, taskId = ''): void => {
    const activity = worker.is === 'yes' ? 'busy' : 'unknown';
    if (worker.is !== 'no') signs.push({ sessionId, activity, holder: taskHolder(folder, taskId) });
  };

  for (const { file, time, content } of await freshFiles(env, sessionsOf(folder), '.lock')) {
    const pid = valueAt(content, 'pid');
    const unwritten = ageOf(time) < UNWRITTEN_MS ? yes(file) : NO;
    const worker = typeof pid === 'number' ? await processes.find(pid, time) : unwritten;
    add(worker, stemOf(file), textAt(content, 'task_id'));
  }
  for (const { file, time, content } of await freshFiles(env, tasksOf(folder), '.json')) {
    const [pid, beat] = [valueAt(content, 'pid'), timeAt(content, 'heartbeat_at') ?? time];
    const isRunning = textAt(content, 'status') === 'running' && ageOf(beat) < STALE_MS;
    if (isRunning && typeof pid === 'number' && TASK_ID.test(stemOf(file)))
      add(await processes.find(pid, beat), textAt(content, 'session_id'), stemOf(file));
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
async function freshFiles(
  env: Environment,
  folder: string,
  ending: string,
): Promise<{ file: string; time: number; content: unknown }[]> {
  const fresh = [];
  for (const file of (await filesIn(folder)).filter((each) => each.endsWith(ending))) {
    const time = fs.lstatSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (env.now().getTime() - time < STALE_MS)
      fresh.push({ file, time, content: await readJson(file) });
  }
  return fresh;
}

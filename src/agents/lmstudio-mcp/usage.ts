import fs from 'node:fs';
import path from 'node:path';
import type { Holder, StoredSession, Usage } from '../../core/agent';
import { groupBy } from '../../system/collections';
import type { Environment } from '../../system/environment';
import { filesIn, readJson } from '../../system/files';
import { textAt, timeAt, valueAt } from '../../system/json';
import { processTable } from '../../system/processes';
import { sessionsOf, STALE_MS, stemOf, storeOf, TASK_ID, tasksOf } from './places';

/** A lock this young may not have its pid yet. */
const UNWRITTEN_MS = 2000;
/** A process's start time is good to a second or two. */
const SLACK_MS = 5000;

interface Sign {
  sessionId?: string;
  taskId?: string;
}

export async function usageOf(
  env: Environment,
  sessions: readonly StoredSession[],
): Promise<Map<StoredSession, Usage>> {
  const usage = new Map<StoredSession, Usage>();
  for (const [store, own] of groupBy(sessions, storeOf)) {
    const signs = groupBy(
      [...(await heldLocks(env, store)), ...(await runningTasks(env, store))],
      (sign) => sign.sessionId,
    );
    for (const session of own) {
      const taskIds = new Set(signs.get(session.sessionId)?.map((sign) => sign.taskId));
      if (taskIds.size > 0)
        usage.set(session, {
          activity: 'busy',
          holders: [...taskIds].map((id) => holderOf(store, id)),
        });
    }
  }
  return usage;
}

/** It names no process: the server has other sessions, and goes on running once the task has stopped. */
function holderOf(store: string, taskId: string | undefined): Holder {
  if (!taskId)
    return { description: 'a request to LM Studio', closeInstead: 'Wait for its answer.' };
  const cancel = path.join(tasksOf(store), `${taskId}.cancel`);
  return { description: `LM Studio's task ${taskId}`, stop: { by: 'file', path: cancel } };
}

async function heldLocks(env: Environment, store: string): Promise<Sign[]> {
  const signs: Sign[] = [];
  for (const { file, time, content } of await freshFiles(env, sessionsOf(store), '.lock')) {
    const [pid, taskId = ''] = [valueAt(content, 'pid'), textAt(content, 'task_id')];
    const held =
      typeof pid === 'number'
        ? await wasRunningAt(env, pid, time)
        : env.now().getTime() - time < UNWRITTEN_MS;
    if (held)
      signs.push({ sessionId: stemOf(file), taskId: TASK_ID.test(taskId) ? taskId : undefined });
  }
  return signs;
}

async function runningTasks(env: Environment, store: string): Promise<Sign[]> {
  const signs: Sign[] = [];
  for (const { file, time, content } of await freshFiles(env, tasksOf(store), '.json')) {
    const [pid, taskId] = [valueAt(content, 'pid'), stemOf(file)];
    const beat = timeAt(content, 'heartbeat_at') ?? time;
    if (textAt(content, 'status') !== 'running' || typeof pid !== 'number' || !TASK_ID.test(taskId))
      continue;
    if (env.now().getTime() - beat < STALE_MS && (await wasRunningAt(env, pid, beat)))
      signs.push({ sessionId: textAt(content, 'session_id'), taskId });
  }
  return signs;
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

async function wasRunningAt(env: Environment, pid: number, time: number): Promise<boolean> {
  const running = await processTable(env).find(pid);
  return running !== undefined && running.startedAt <= time + SLACK_MS;
}

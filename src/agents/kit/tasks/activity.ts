import path from 'node:path';
import { hasAny } from '../../../system/collections';
import type { Holder } from '../../../model/activity';
import type { Postponement, Removal } from '../../../model/agent';
import type { Remaining } from '../../../model/result';
import type { TrashedSession } from '../../../model/session';
import { uncheckedWindows } from '../../../system/editor-windows';
import { START_SLACK_MS } from '../../../system/processes/table';
import type { Sign, Store } from '../description';
import { servesUser } from '../editors/edition';
import { whyOpen } from '../editors/openness';
import { globalOf, isStateFile, userFoldersWithForks } from '../editors/places';
import { isThere } from '../side-places';
import { stateFilesOf, storageIn, type Task, type TaskStore } from './places';

export interface RunningEditor {
  holder: Holder;
  /** When it began. 0 if that cannot be told. */
  since: number;
}

/** The editors that run and may use a store. For one that is no editor's own, all with the extension. */
export async function runningEditors(store: TaskStore): Promise<RunningEditor[]> {
  const { env, layout, processes, users } = store;
  const running: RunningEditor[] = [];
  for (const user of users.length > 0 ? users : userFoldersWithForks(env)) {
    if (users.length === 0 && !(await isThere(storageIn(user, layout)))) continue;
    if (!(await whyOpen(store, globalOf(user)))) continue;
    const starts = (await processes.all())
      .filter(({ commandLine }) => servesUser(commandLine, user))
      .map(({ startedAt }) => startedAt - START_SLACK_MS);
    const isSeen = starts.length > 0 && (await uncheckedWindows(env)).length === 0;
    const holder = { description: `${layout.name} in the editor of ${path.dirname(user)}` };
    running.push({ holder, since: isSeen ? Math.min(...starts) : 0 });
  }
  return running;
}

/** Opening a task rewrites its messages, so one that is older than the editor's start is closed. */
export async function signsOfTasks<S extends Task>(
  store: TaskStore,
  tasks: readonly S[],
): Promise<Sign<S>[]> {
  return (tasks.length > 0 ? await runningEditors(store) : []).flatMap(({ holder, since }) =>
    tasks
      .filter(({ modifiedAt = Infinity }) => modifiedAt >= since)
      .map((session): Sign<S> => ({ session, activity: 'unknown', holder })),
  );
}

/** A running editor holds its state in memory, and would write the entries back. */
export async function postponeInState(
  store: Store,
  removal: Removal,
): Promise<Postponement | undefined> {
  const isHeld = isStateFile(removal.path) && (await whyOpen(store, path.dirname(removal.path)));
  const reason = 'the editor may be running, and would write the entry back';
  return isHeld ? { reason, leaveUntouched: true } : undefined;
}

/** For the same reason, it would drop an entry that a restore puts there. */
export async function holdBackState(
  stores: readonly TaskStore[],
  session: TrashedSession,
): Promise<Remaining[]> {
  const why = 'The editor may be running, and would drop the entry. Restore it once that has quit.';
  const held: Remaining[] = [];
  for (const store of stores) {
    for (const file of store.users.flatMap(stateFilesOf)) {
      const isSaved = await hasAny(session.savedRecords(file));
      if (isSaved && (await whyOpen(store, path.dirname(file)))) held.push({ path: file, why });
    }
  }
  return held;
}

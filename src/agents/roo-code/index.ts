import path from 'node:path';
import type { TrashedSession } from '../../model/session';
import { readJson } from '../../system/files';
import { textAt } from '../../system/json';
import { defineAgent } from '../kit/define';
import { holdBackState, postponeInState, signsOfTasks } from '../kit/tasks/activity';
import { taskFootprints } from '../kit/tasks/footprint';
import { existingTaskIds, taskCandidates } from '../kit/tasks/leftovers';
import { listTasks, taskHoldsWork } from '../kit/tasks/list';
import { taskAsides, taskMessages } from '../kit/tasks/messages';
import { OWN_ENTRY, storeOfTask, taskBoundary, tasksOf, type Task } from '../kit/tasks/places';
import { taskTraces } from '../kit/tasks/traces';
import { subagentRule } from '../kit/trace-rules';
import { openStore, ROO_CODE, storeFolders } from './places';

export const rooCode = defineAgent<Task>({
  id: 'roo-code',
  name: ROO_CODE.name,
  store: {
    folders: storeFolders,
    folderOf: storeOfTask,
    open: openStore,
    sessionPlaces: (store) => [tasksOf(store)],
    boundary: taskBoundary,
    watched: (store) => [tasksOf(store)],
  },
  list: listTasks,
  footprints: taskFootprints,
  signsOfUse: signsOfTasks,
  traces: (purge) => [...taskTraces(purge.store, purge.purged), subagentRule(purge, parentOf)],
  messages: (source) => taskMessages(source),
  asides: taskAsides,
  holdsWork: taskHoldsWork,
  leftovers: { candidates: taskCandidates, existingIds: existingTaskIds },
  can: (stores) => ({
    resume: () => ({ advice: "Open it from Roo Code's History in the editor." }),
    postpone: (removal) => postponeInState(stores[0], removal),
    holdBack: (session) => holdBackState(stores, session),
  }),
});

async function parentOf({ locate, location }: TrashedSession): Promise<string | undefined> {
  const file = locate(path.join(location, OWN_ENTRY));
  return file && textAt(await readJson(file), 'parentTaskId');
}

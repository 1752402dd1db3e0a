import type { Resumption } from '../../model/message';
import { defineAgent } from '../kit/define';
import { holdBackState } from '../kit/tasks/activity';
import { listOf, storeOfTask, taskBoundary, tasksOf } from '../kit/tasks/places';
import { postpone, signsOfUse } from './activity';
import { sessionsDatabaseOf } from './databases';
import { footprints, holdsWork } from './footprint';
import { leftovers } from './leftovers';
import { list } from './list';
import { asides, messages } from './messages';
import { CLINE, isTask, openStore, storeFolders, usualStore, type ClineSession } from './places';
import { unseal } from './signed-blocks';
import { traces } from './traces';

export const cline = defineAgent<ClineSession>({
  id: 'cline',
  name: CLINE.name,
  store: {
    folders: storeFolders,
    folderOf: storeOfTask,
    open: openStore,
    sessionPlaces: (store) =>
      store.users.length > 0 ? [tasksOf(store)] : [store.sessions, tasksOf(store)],
    boundary: (store) => [
      ...(store.users.length > 0 ? [] : [store.folder, store.sessions, store.databases]),
      ...taskBoundary(store),
    ],
    watched: (store) => [
      ...(store.users.length > 0 ? [] : [store.sessions, `${sessionsDatabaseOf(store)}-wal`]),
      tasksOf(store),
      listOf(store),
    ],
  },
  list,
  footprints,
  signsOfUse,
  traces,
  messages,
  asides,
  holdsWork,
  leftovers,
  can: (stores) => ({
    resume,
    redact: { unseal },
    postpone: (removal) => postpone(stores[0], removal),
    holdBack: (session) => holdBackState(stores, session),
  }),
});

function resume(session: ClineSession): Resumption {
  if (isTask(session)) return { advice: "Open it from Cline's History in the editor." };
  const { folder, origin, env } = session.store;
  const isUsual = origin === 'main' && folder === usualStore(env);
  const variables = isUsual ? {} : { variables: { CLINE_DATA_DIR: folder } };
  return { program: 'cline', args: ['--id', session.sessionId], ...variables };
}

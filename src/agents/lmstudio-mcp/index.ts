import type { Agent, AgentSetup, StoreReport } from '../../core/agent';
import { memoize } from '../../system/collections';
import { exists } from '../../system/files';
import { listEach } from '../list-each';
import { footprintsOf } from './footprint';
import { listStore } from './list';
import { messagesOf, sideMessagesOf } from './messages';
import { AGENT_ID, AGENT_NAME, findStores, sessionsOf, tasksOf } from './places';
import { residueOf } from './residue';
import { straysIn } from './strays';
import { tasksBySession } from './tasks';
import { usageOf } from './usage';

export function lmStudio(setup: AgentSetup): Agent {
  const stores = findStores(setup);
  // Not the stores themselves: settings and keys lie there.
  const folders = stores.flatMap((store) => [sessionsOf(store), tasksOf(store)]);
  const tasksIn = memoize(tasksBySession);
  return {
    id: AGENT_ID,
    name: AGENT_NAME,
    roots: () => folders,
    watched: async () => folders,

    trashHosts: () => stores,

    async stores() {
      const reports: StoreReport[] = [];
      for (const store of stores) {
        if (await exists(store)) reports.push({ path: store, notes: [] });
      }
      return reports;
    },

    list: (scan) => listEach(stores, scan, listStore),
    usage: (sessions) => usageOf(setup.env, sessions),
    footprints: footprintsOf,
    messages: (source) => messagesOf(source, tasksIn),
    sideMessages: (source) => sideMessagesOf(source, tasksIn),

    resumption: async ({ sessionId }) => ({
      advice: `Ask an agent that has the lmstudio-mcp server to call session_send with the session_id ${sessionId}.`,
    }),

    strays: async () =>
      (await Promise.all(stores.map((store) => straysIn(setup.env, store)))).flat(),
    residue: (purged) => residueOf(setup.env, purged),
  };
}

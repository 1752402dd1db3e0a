import type { Agent, AgentSetup, StoreReport } from '../../core/agent';
import { memoize } from '../../system/collections';
import { exists } from '../../system/files';
import { listEach } from '../list-each';
import { footprintsOf } from './footprint';
import { interactiveCheck } from './interactive';
import { listStore, type CopilotSession } from './list';
import { messagesOf, sideMessagesOf } from './messages';
import { notesOn } from './notes';
import { AGENT_ID, AGENT_NAME, defaultStore, findPlaces, historyOf, stateOf } from './places';
import { residueOf } from './residue';
import { straysOf } from './strays';
import { outputsInTemp, outputsInUse } from './tool-output';
import { usageOf } from './usage';

export function copilotCli(setup: AgentSetup): Agent<CopilotSession> {
  const { env } = setup;
  const places = findPlaces(setup);
  const runsInteractively = interactiveCheck(env);
  const outputsIn = memoize(outputsInTemp);
  // `session-state` may be a link, just as the store may.
  const folders = places.stores.flatMap((store) => [store, stateOf(store)]);
  return {
    id: AGENT_ID,
    name: AGENT_NAME,

    roots: () => (places.temp === undefined ? folders : [...folders, places.temp]),

    trashHosts: () => places.stores,

    async stores(sessions) {
      const reports: StoreReport[] = [];
      for (const store of places.stores) {
        const own = sessions.filter((session) => session.store === store);
        if (await exists(store)) reports.push({ path: store, notes: notesOn(store, own) });
      }
      return reports;
    },

    // A session that opens or works also writes to the database and the lists in the store.
    watched: async () => folders,

    list: (scan) => listEach(places.stores, scan, listStore),
    usage: (sessions) => usageOf(env, sessions),
    callerSessionId: async () => env.variables.COPILOT_AGENT_SESSION_ID,
    footprints: (targets) => footprintsOf(places, targets),
    messages: messagesOf,

    async *sideMessages(source) {
      yield* sideMessagesOf(source, await outputsIn(places));
    },

    async resumption({ sessionId, store }) {
      const isUsual = store === defaultStore(env) && store === places.stores[0];
      return {
        program: 'copilot',
        args: [`--resume=${sessionId}`],
        ...(!isUsual && { variables: { COPILOT_HOME: store } }),
      };
    },

    strays: () => straysOf(env, places),
    residue: (purged, survivors) => residueOf(env, places, purged, survivors, runsInteractively),
    blobsInUse: outputsInUse,

    async unsettled({ path }) {
      const store = places.stores.find((each) => historyOf(each) === path);
      if (store === undefined || !(await runsInteractively(store))) return undefined;
      return { reason: `a running ${AGENT_NAME} writes its prompt history back from memory` };
    },
  };
}

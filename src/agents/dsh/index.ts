import type { Agent, AgentSetup, StoreReport } from '../../core/agent';
import { exists } from '../../system/files';
import type { Located } from '../../system/processes';
import { listEach } from '../list-each';
import { MarkerWatch } from '../marker-watch';
import { blobsInUse, spillFinder } from './blobs';
import { footprintsOf } from './footprint';
import { listStore, projectFolders, type DshSession } from './list';
import { messagesIn } from './messages';
import { notesOn } from './notes';
import {
  AGENT_ID,
  AGENT_NAME,
  findPlaces,
  rootsOf,
  sessionsOf,
  storagesOf,
  TEMP_MARKER,
  usualStore,
} from './places';
import { residueOf } from './residue';
import { sideMessagesOf } from './side-messages';
import { straysOf } from './strays';
import { describeProcess, runningHosts, usageOf } from './usage';

export function dsh(setup: AgentSetup): Agent<DshSession> {
  const { env } = setup;
  const places = findPlaces(setup);
  /** An agent lasts for one operation, and one look serves all of its parts. */
  let hosts: Promise<Located[]> | undefined;
  const spilledBy = spillFinder(env, places.temp);
  const tempPaths = new MarkerWatch(TEMP_MARKER);
  return {
    id: AGENT_ID,
    name: AGENT_NAME,
    roots: () => rootsOf(places),

    trashHosts: () => places.stores,

    async stores(sessions) {
      const reports: StoreReport[] = [];
      for (const store of places.stores) {
        if (await exists(store))
          reports.push({ path: store, notes: await notesOn(store, sessions) });
      }
      return reports;
    },

    async watched() {
      const projects = await Promise.all(places.stores.map(projectFolders));
      return [
        ...places.stores.map(sessionsOf),
        ...places.stores.map(storagesOf),
        ...projects.flat(),
      ];
    },

    list: (scan) => listEach(places.stores, scan, listStore),
    usage: (sessions) => usageOf(env, sessions),
    callerSessionId: async () => env.variables.DSH_SESSION_ID,
    footprints: (targets, live) => footprintsOf(env, places, targets, live),
    messages: (source) =>
      tempPaths.during(source.location, source.sieve, (watching) =>
        messagesIn(source.locate(source.location), { sieve: watching }),
      ),
    sideMessages: (source) =>
      sideMessagesOf(source, async (folder) =>
        tempPaths.mayBeIn(folder) ? spilledBy(folder) : [],
      ),

    async resumption({ store }) {
      const home = store === usualStore(env) ? '' : ` with DSH_HOME set to ${store}`;
      const advice = `${AGENT_NAME} has no command for one session. Run “dsh web”${home}, and choose it there.`;
      return { advice };
    },

    strays: () => straysOf(env, places),
    residue: residueOf,
    blobsInUse: (blobs) => blobsInUse(env, places, blobs),

    async unsettled() {
      const [host] = await (hosts ??= runningHosts(env));
      return (
        host && { reason: `${describeProcess(host)} writes it back from memory until it ends.` }
      );
    },
  };
}

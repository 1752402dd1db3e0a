import path from 'node:path';
import type { Agent, AgentSetup, StoreReport } from '../../core/agent';
import { exists } from '../../system/files';
import { isBelow } from '../../system/paths';
import { countOf } from '../../system/text';
import { listEach } from '../list-each';
import { conversationOf, sideMessagesOf } from './conversation';
import { footprintsOf } from './footprint';
import { hazardsOf } from './hazards';
import { listStore, type GeminiSession } from './list';
import {
  AGENT_ID,
  AGENT_NAME,
  chatsOf,
  findStores,
  isScanned,
  shellHistoryOf,
  tempOf,
} from './places';
import { projectFolders } from './projects';
import { residueOf } from './residue';
import { resumptionOf } from './resume';
import { sideFileFinder } from './side-files';
import { straysOf } from './strays';
import { runsIn, usageOf } from './usage';

export function geminiCli(setup: AgentSetup): Agent<GeminiSession> {
  const { env } = setup;
  const stores = findStores(setup);
  const sideFilesOf = sideFileFinder();
  return {
    id: AGENT_ID,
    name: AGENT_NAME,
    sweeps: true,
    roots: () => stores.map(tempOf),

    trashHosts: () => stores,

    async stores(sessions) {
      const reports: StoreReport[] = [];
      for (const store of stores) {
        if (await exists(tempOf(store)))
          reports.push({ path: store, notes: notesOn(store, sessions) });
      }
      return reports;
    },

    async watched() {
      const found = await Promise.all(stores.map((store) => projectFolders(store).catch(() => [])));
      return [
        ...stores.map(tempOf),
        ...found.flat().flatMap((folder) => [folder, chatsOf(folder)]),
      ];
    },

    list: (scan) => listEach(stores, scan, (store) => listStore(env, store, scan)),
    usage: (sessions) => usageOf(env, sessions),
    // Only hooks are given it.
    callerSessionId: async () => env.variables.GEMINI_SESSION_ID,
    footprints: footprintsOf,
    messages: conversationOf,
    sideMessages: (source) => sideMessagesOf(source, sideFilesOf),
    resumption: async (session) => resumptionOf(env, session),

    // Gemini shows the summary as the name, and writes one only where there is none.
    async renaming({ copies: [copy] }, summary) {
      if (!copy?.facts.projectHash || !copy.file.endsWith('.jsonl')) return [];
      return [{ kind: 'append', path: copy.file, line: JSON.stringify({ $set: { summary } }) }];
    },

    strays: (live) => straysOf(env, stores, live),
    hazards: (restored) => hazardsOf(env, restored),
    residue: (purged, survivors) => residueOf(env, stores, purged, survivors),

    async unsettled(part) {
      const folder = path.dirname(part.path);
      if (part.path !== shellHistoryOf(folder) || !(await runsIn(env, folder))) return undefined;
      return { reason: `${AGENT_NAME} runs in the project, and may write its commands back.` };
    },
  };
}

function notesOn(store: string, sessions: readonly GeminiSession[]): string[] {
  const headerless = sessions
    .flatMap(({ copies }) => copies)
    .filter(({ file, facts }) => !facts.projectHash && isScanned(file))
    .filter(({ file }) => isBelow(tempOf(store), file));
  if (headerless.length === 0) return [];
  return [
    `${countOf(headerless.length, 'transcript')} without a known header, such as ${headerless[0]?.file}. ` +
      'Gemini deletes such a file when it starts, along with the other copies of that session.',
  ];
}

import path from 'node:path';
import type { Agent, AgentSetup, StoreReport } from '../../core/agent';
import { memoize, unique } from '../../system/collections';
import { exists } from '../../system/files';
import { realPathOrSame } from '../../system/paths';
import { listEach } from '../list-each';
import { sharedPathsInUse } from './blobs';
import { callerSession } from './caller';
import { footprintsOf } from './footprint';
import { listStore, projectFolders, type ClaudeSession } from './list';
import { messagesIn, sideMessagesOf } from './messages';
import { AGENT_ID, AGENT_NAME, defaultStore, findPlaces, folderNameOf, projectsOf } from './places';
import { residueOf } from './residue';
import { pathsInProjects } from './store-index';
import { straysOf } from './strays';
import { usageOf } from './usage';

const KNOWN_RELEASES = /^(?:[01]\.|2\.[01]\.)/;

export function claudeCode(setup: AgentSetup): Agent<ClaudeSession> {
  const { env } = setup;
  const places = findPlaces(setup);
  const indexOf = memoize((store: string) => pathsInProjects(places, store));
  return {
    id: AGENT_ID,
    name: AGENT_NAME,
    sweeps: true,

    // People move `projects` alone to a larger disk, so it may be a link just as the store may.
    roots: () => [...places.stores, ...places.stores.map(projectsOf), ...places.temp, places.cache],

    trashHosts: () => places.stores,

    async stores(sessions) {
      const reports: StoreReport[] = [];
      for (const store of places.stores) {
        if (await exists(store))
          reports.push({ path: store, notes: unknownReleases(store, sessions) });
      }
      return reports;
    },

    async watched() {
      const projects = await Promise.all(places.stores.map((store) => projectFolders(store)));
      const fixed = places.stores.flatMap((store) => [
        projectsOf(store),
        path.join(store, 'sessions'),
      ]);
      return [...fixed, ...projects.flat()];
    },

    list: (scan) => listEach(places.listed, scan, listStore),
    glimpse(folders, scan) {
      const names = folders.flatMap((folder) => [folder, realPathOrSame(folder)]).map(folderNameOf);
      return listEach(places.listed, scan, (store) => listStore(store, scan, names));
    },
    usage: (sessions) => usageOf(env, places, sessions),
    callerSessionId: (_caller, ancestors) => callerSession(env, places, ancestors),
    footprints: (targets, live) => footprintsOf(env, places, targets, live),
    messages: (source) => messagesIn(source.locate(source.location), source.sieve),
    sideMessages: (source) => sideMessagesOf(source, indexOf),

    resumption: async ({ sessionId, store }) => ({
      program: 'claude',
      args: ['--resume', sessionId],
      // Naming the default store would move `.claude.json`, and so sign the person out.
      ...(store !== defaultStore(env) && { variables: { CLAUDE_CONFIG_DIR: store } }),
    }),

    async renaming({ sessionId, location }, customTitle) {
      const line = JSON.stringify({ type: 'custom-title', customTitle, sessionId });
      return [{ kind: 'append', path: location, line }];
    },

    strays: (live) => straysOf(env, places, live),
    residue: (purged, survivors) => residueOf(env, places, purged, survivors),
    blobsInUse: (_blobs, live) => sharedPathsInUse(places, live),
  };
}

function unknownReleases(store: string, sessions: readonly ClaudeSession[]): string[] {
  const versions = sessions.flatMap(
    (session) => (session.store === store && session.facts.version) || [],
  );
  return unique(versions)
    .filter((version) => !KNOWN_RELEASES.test(version))
    .map(
      (version) =>
        `Version ${version} is newer than any that was tested, and may keep files that are not known.`,
    );
}

import path from 'node:path';
import type { Agent, AgentSetup, StoreReport } from '../../core/agent';
import { unique } from '../../system/collections';
import { exists } from '../../system/files';
import { databaseNotes } from '../../system/sqlite/unknown-tables';
import { footprintsOf } from './footprint';
import { infoFolders } from './json-layouts';
import { listStore } from './list';
import { AGENT_ID, AGENT_NAME, databasesOf, findPlaces, rootsOf, type Store } from './places';
import { reader } from './reader';
import { residueOf } from './residue';
import { resumptionOf } from './resumption';
import type { OpenCodeSession } from './session';
import { straysOf } from './strays';
import { KNOWN_TABLES } from './tables';
import { outputsInUse } from './tool-output';
import { unsettledCheck } from './unsettled';
import { usageOf } from './usage';

const NEWER_RELEASE = /^(?:1\.(?:[2-9]\d|\d{3,})|[2-9]|\d{2,})\./;

export function opencode(setup: AgentSetup): Agent<OpenCodeSession> {
  const { env } = setup;
  const places = findPlaces(setup);
  return {
    id: AGENT_ID,
    name: AGENT_NAME,
    roots: () => [...places.stores.flatMap(rootsOf), places.state],

    trashHosts: () => places.stores.map(({ folder }) => folder),

    async stores(sessions) {
      const reports: StoreReport[] = [];
      for (const store of places.stores) {
        const databases = await databasesOf(store).catch((): string[] => []);
        if (databases.length === 0 && !(await exists(store.folder))) continue;
        const notes = databases.flatMap((file) => databaseNotes(file, KNOWN_TABLES));
        reports.push({ path: store.folder, notes: [...notes, ...newerReleases(store, sessions)] });
      }
      return reports;
    },

    async watched() {
      const folders: string[] = [];
      for (const store of places.stores) {
        folders.push(store.folder, ...(await infoFolders(store).catch(() => [])));
        if (store.chosenDatabase) folders.push(path.dirname(store.chosenDatabase));
      }
      return unique(folders);
    },

    async list(scan) {
      const lists: OpenCodeSession[][] = [];
      for (const store of places.stores) lists.push(await listStore(store, scan));
      return lists.flat();
    },

    usage: (sessions) => usageOf(env, sessions),
    footprints: footprintsOf,
    ...reader(),
    resumption: (session) => resumptionOf(env, session),

    renaming: async ({ sessionId, databases }, title) =>
      databases.map((file) => ({
        kind: 'update',
        path: file,
        table: 'session',
        set: { title },
        where: { id: sessionId },
      })),

    strays: () => straysOf(env, places),
    residue: (purged, survivors) => residueOf(places, purged, survivors),
    unsettled: unsettledCheck(env),
    blobsInUse: (blobs, live) => outputsInUse(places, blobs, live),
  };
}

function newerReleases(store: Store, sessions: readonly OpenCodeSession[]): string[] {
  return unique(sessions.flatMap((session) => (session.store === store && session.version) || []))
    .filter((version) => NEWER_RELEASE.test(version))
    .map(
      (version) =>
        `Version ${version} is newer than any that was tested, and may keep data that is not known.`,
    );
}

import path from 'node:path';
import type { Agent, AgentSetup, StoreReport } from '../../core/agent';
import { unique } from '../../system/collections';
import { exists } from '../../system/files';
import { databaseId } from '../../system/postgres';
import { databaseNotes } from '../../system/sqlite/unknown-tables';
import { existingDatabases } from './content';
import { footprintsOf } from './footprint';
import { listStores } from './list';
import { readerOf } from './messages';
import { AGENT_ID, AGENT_NAME, findStores, type Store } from './places';
import { KNOWN_TABLES, residueOf } from './residue';
import { serverNotes } from './server-backend';
import { resumptionOf } from './resumption';
import type { GatewaySession } from './session';
import { straysIn } from './strays';
import { usageOf } from './usage';

export function llmGateway(setup: AgentSetup): Agent<GatewaySession> {
  const stores = findStores(setup);
  const files = stores.flatMap(({ sessionsFile, databases }) => [sessionsFile, ...databases]);
  let all: GatewaySession[] = [];
  const listed = (): GatewaySession[] => all.filter(({ hidden }) => !hidden);
  return {
    id: AGENT_ID,
    name: AGENT_NAME,
    sweeps: true,
    // The configuration can put each file in any folder, the home included.
    roots: () => [...stores.map(({ folder }) => folder), ...files],
    trashHosts: () => stores.map(({ folder }) => folder),
    dsnOf: (database) =>
      stores.map(({ server }) => server?.dsn).find((dsn) => dsn && databaseId(dsn) === database),
    stores: async () => (await Promise.all(stores.map(reportOn))).flat(),
    watched: async () => unique(files.map((file) => path.dirname(file))),
    async list(scan) {
      all = await listStores(stores, scan);
      return listed();
    },
    hiddenIds: () => all.filter(({ hidden }) => hidden).map(({ sessionId }) => sessionId),
    usage: (sessions) => usageOf(setup.env, sessions),
    footprints: footprintsOf,
    ...readerOf(listed),
    resumption: async (session) => resumptionOf(session),
    async strays() {
      const taken = new Set(all.map(({ sessionId }) => sessionId));
      return (await Promise.all(stores.map((store) => straysIn(setup.env, store, taken)))).flat();
    },
    residue: (purged) => residueOf(setup.env, stores, purged),
  };
}

async function reportOn(store: Store): Promise<StoreReport[]> {
  const { sessionsFile, server, config } = store;
  const reports: StoreReport[] = [];
  // The listing has already warned of a server that cannot be reached.
  const notes = server && (await serverNotes(server.dsn).catch(() => undefined));
  if (notes) reports.push({ path: config, notes });
  const unused = notes
    ? ['The gateway now uses PostgreSQL, so the sessions in this file are not listed.']
    : [];
  if (await exists(sessionsFile)) reports.push({ path: sessionsFile, notes: unused });
  for (const file of await existingDatabases(store))
    reports.push({ path: file, notes: databaseNotes(file, KNOWN_TABLES) });
  return reports;
}

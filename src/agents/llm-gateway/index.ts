import path from 'node:path';
import type { StoreReport } from '../../model/result';
import { exists } from '../../system/files';
import { defineAgent } from '../kit/define';
import { databaseNotes } from '../kit/notes';
import { signsOfUse } from './activity';
import { existingDatabases } from './content';
import { footprints } from './footprint';
import { leftovers } from './leftovers';
import { holdsWork, list } from './list';
import { messages } from './messages';
import { AGENT_NAME, openStore, type GatewayStore } from './places';
import { resume } from './resumption';
import { serverNotes } from './server-backend';
import type { GatewaySession } from './session';
import { KNOWN_TABLES, traces } from './traces';

export const llmGateway = defineAgent<GatewaySession>({
  id: 'llm-gateway',
  name: AGENT_NAME,
  store: {
    folders: ({ home }) => [path.join(home, '.llm-cli-gateway')],
    folderOf: (location) => path.dirname(location),
    open: openStore,
    sessionPlaces: ({ sessionsFile, config }) => [sessionsFile, config],
    // The configuration can put each file in any folder, the home included.
    boundary: ({ folder, sessionsFile, databases }) => [folder, sessionsFile, ...databases],
    watched: ({ sessionsFile, databases }) =>
      [sessionsFile, ...databases].map((file) => path.dirname(file)),
    report,
  },
  list,
  footprints,
  signsOfUse,
  traces,
  messages,
  asides: () => [],
  holdsWork,
  leftovers,
  // It has no files to renew. The `renew` field of its record's part puts off the sweep.
  can: () => ({ resume, expire: () => () => ({}) }),
});

async function report(store: GatewayStore): Promise<StoreReport[]> {
  const { sessionsFile, dsn, config } = store;
  const reports: StoreReport[] = [];
  // The listing has already warned of a server that cannot be reached.
  const notes = dsn && (await serverNotes(dsn).catch(() => undefined));
  if (notes) reports.push({ path: config, notes });
  const unused = notes
    ? ['The gateway now uses PostgreSQL, so the sessions in this file are not listed.']
    : [];
  if (await exists(sessionsFile)) reports.push({ path: sessionsFile, notes: unused });
  for (const file of await existingDatabases(store))
    reports.push({ path: file, notes: await databaseNotes(file, KNOWN_TABLES) });
  return reports;
}

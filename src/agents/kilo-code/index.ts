import { defineAgent } from '../kit/define';
import { descriptionOf } from '../opencode/description';
import type { OpenCodeSession } from '../opencode/session';
import { policiesOf, withPolicies } from './sandbox-policies';
import { signsOfSchedules } from './schedules';
import { EXPORT_QUEUE, ownTraces } from './traces';

const common = descriptionOf({
  id: 'kilo-code',
  name: 'Kilo Code',
  command: 'kilo',
  databaseVariable: 'KILO_DB',
  // A channel goes on with the database that it had under OpenCode's name.
  channelDatabase: /^(?:kilo|opencode)-[\w.-]+\.db$/,
  sideDatabases: [EXPORT_QUEUE],
  // A session and its subagents share a board, whose objective repeats the first prompt.
  ownTables: { kilo_board: 'root_session_id', kilo_board_message: 'board_root_session_id' },
  program: 'kilo(?:code)?',
  // The editor extensions and `kilo daemon` run `kilo serve`.
  ownServers: ['remote'],
  ownErrands: ['config', 'help', 'profile', 'roll-call'],
  // Any but 7.8 and later.
  testedReleases: /^(?!(?:7\.(?:[89]|\d{2,})|[89]|\d{2,})\.)/,
});

// It is not relinked or packed: a session's sandbox policy and schedules are tied to its folder, and
// it would go on elsewhere without them.
export const kiloCode = defineAgent<OpenCodeSession>({
  ...common,
  store: {
    ...common.store,
    boundary: (store) => [...common.store.boundary(store), policiesOf(store)],
  },
  footprints: async (batch) => withPolicies(batch.store, await common.footprints(batch)),
  signsOfUse: async (store, sessions) => [
    ...(await common.signsOfUse(store, sessions)),
    ...(await signsOfSchedules(store, sessions)),
  ],
  traces: (purge) => [...common.traces(purge), ...ownTraces(purge)],
});

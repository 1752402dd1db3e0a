import { defineAgent } from '../kit/define';
import { carrying } from './carrying';
import { descriptionOf } from './description';
import { relinker } from './relinking';
import type { OpenCodeSession } from './session';

const common = descriptionOf({
  id: 'opencode',
  name: 'OpenCode',
  command: 'opencode',
  databaseVariable: 'OPENCODE_DB',
  channelDatabase: /^opencode-[\w.-]+\.db$/,
  sideDatabases: [],
  ownTables: {},
  program: 'opencode(?:-cli|2)?',
  ownServers: [],
  ownErrands: [],
  // Any but 1.20 and later, and 2.3 and later: a development build's version is not a number.
  testedReleases: /^(?!(?:1\.(?:[2-9]\d|\d{3,})|2\.(?:[3-9]|\d{2,})|[3-9]|\d{2,})\.)/,
});

export const opencode = defineAgent<OpenCodeSession>({
  ...common,
  can: (stores, env) => ({
    ...common.can(stores, env),
    relink: (move) => relinker(env, move),
    carry: carrying(stores),
  }),
});

import path from 'node:path';
import { pathFromVariable } from '../../system/environment';
import { exists } from '../../system/files';
import { defineAgent } from '../kit/define';
import type { SessionIn } from '../kit/description';
import { ownFile } from '../kit/footprints';
import { loggedIds } from '../kit/logged-ids';
import { findProcesses } from '../kit/programs';
import { leftFinder } from '../kit/side-places';
import { oncePerStore } from '../kit/stores';
import { CN, signsOfUse } from './activity';
import { leftovers } from './leftovers';
import { list } from './list';
import { messages } from './messages';
import { carrying, relinker } from './moving';
import * as places from './places';
import { traces } from './traces';

const { AGENT_NAME, chatLogsOf, inputHistoryOf, recordsOf, sessionsOf } = places;
const SEALS = ['signature', 'redactedThinking', 'reasoning_details', 'metadata'];

const loggedSessions = oncePerStore(({ folder }) => loggedIds(chatLogsOf(folder)));

export const continueDev = defineAgent<SessionIn>({
  id: 'continue',
  name: AGENT_NAME,
  store: {
    folders: (env) => [
      pathFromVariable(env, 'CONTINUE_GLOBAL_DIR') ?? path.join(env.home, '.continue'),
    ],
    folderOf: places.storeOf,
    sessionPlaces: ({ folder }) => [sessionsOf(folder)],
    // Not the store itself: settings and keys lie there.
    boundary: ({ folder }) =>
      [sessionsOf, places.devDataOf, places.logsOf, inputHistoryOf].map((of) => of(folder)),
    watched: ({ folder }) => [sessionsOf(folder)],
  },
  list,
  async footprints({ store: { folder } }) {
    const shared = [places.listOf(folder), ...chatLogsOf(folder)];
    const leftOf = await leftFinder(shared);
    const areThere = await Promise.all(shared.map((file) => exists(file).catch(() => false)));
    return ({ sessionId, location }) => ({
      main: ownFile(location),
      parts: recordsOf(folder, sessionId).filter((part) => areThere[shared.indexOf(part.path)]),
      left: leftOf([sessionId]),
    });
  },
  signsOfUse,
  traces,
  messages,
  asides: () => [],
  async holdsWork({ store, sessionId }) {
    const { times, isDamaged } = await loggedSessions(store);
    return isDamaged || times.has(sessionId);
  },
  leftovers,
  can: (stores) => ({
    resume: ({ sessionId }) => ({
      advice: `Open it from the history in an editor's ${AGENT_NAME} panel. The command line cannot resume by id, but goes on in a copy with: cn --fork ${sessionId}`,
    }),
    redact: {
      // Only the extensions keep signed reasoning.
      unseal: (object) =>
        object.role === 'thinking' && SEALS.some((name) => object[name]) ? 'leave' : [],
    },
    relink: relinker,
    carry: carrying(stores[0]),
    async postpone({ path: file }) {
      const store = stores.find(({ twins }) => twins.map(inputHistoryOf).includes(file));
      if (!store || (await findProcesses(store, CN)).length === 0) return undefined;
      return { reason: 'a running cn writes its input history back from memory' };
    },
  }),
});

import path from 'node:path';
import { pathFromVariable } from '../../system/environment';
import { defineAgent } from '../kit/define';
import type { SessionIn, Store } from '../kit/description';
import { signsOfUse } from './activity';
import { footprints } from './footprint';
import { leftovers } from './leftovers';
import { list } from './list';
import { messages } from './messages';
import { DRAFT, sessionsOf, tasksOf } from './places';
import { traces } from './traces';

// Not the store itself: settings and keys lie there.
const dataFolders = ({ folder }: Store): string[] => [sessionsOf(folder), tasksOf(folder)];

export const lmStudio = defineAgent<SessionIn>({
  id: 'lmstudio-mcp',
  name: 'LM Studio',
  store: {
    folders(env) {
      // A plugin's manifest passes `${NAME}` on unexpanded when the person has not set it.
      const isPlaceholder = env.variables.LMSTUDIO_MCP_HOME?.includes('${');
      const configured = isPlaceholder ? undefined : pathFromVariable(env, 'LMSTUDIO_MCP_HOME');
      return [configured ?? path.join(env.home, '.lmstudio-mcp')];
    },
    folderOf: (location) => path.resolve(location, '..', '..'),
    sessionPlaces: ({ folder }) => [sessionsOf(folder)],
    boundary: dataFolders,
    watched: dataFolders,
  },
  list,
  footprints,
  signsOfUse,
  traces,
  messages,
  asides: () => [],
  // A draft is a turn that the server was killed while saving.
  holdsWork: async (_, parts) => parts.some((part) => DRAFT.test(part.path)),
  leftovers,
  can: () => ({
    resume: ({ sessionId }) => ({
      advice: `Ask an agent that has the lmstudio-mcp server to call session_send with the session_id ${sessionId}.`,
    }),
  }),
});

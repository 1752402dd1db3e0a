import fs from 'node:fs';
import path from 'node:path';
import { defineAgent } from '../../src/agents/kit/define';
import type {
  AgentDescription,
  SessionIn,
  StoreDescription,
} from '../../src/agents/kit/description';
import { ownFile } from '../../src/agents/kit/footprints';
import { blankSession } from '../../src/agents/kit/leftovers';

/** An agent for tests of the core. Its store is `~/store`, and its one session is there while `main` is. */
export function plainAgent(
  sessionId: string,
  main: string,
  description: Partial<AgentDescription<SessionIn>> = {},
  store: Partial<StoreDescription<SessionIn>> = {},
) {
  async function* nothing() {}
  return defineAgent<SessionIn>({
    id: 'plain',
    name: 'Plain',
    store: {
      folders: ({ home }) => [path.join(home, 'store')],
      folderOf: (location) => path.dirname(location),
      sessionPlaces: ({ folder }) => [folder],
      boundary: ({ folder }) => [folder],
      watched: () => [],
      ...store,
    },
    list: async (found) => (fs.existsSync(main) ? [blankSession(found, sessionId, main)] : []),
    footprints: () => () => ({ main: ownFile(main), parts: [] }),
    signsOfUse: async () => [],
    traces: () => [],
    messages: nothing,
    asides: nothing,
    can: () => ({}),
    ...description,
  });
}

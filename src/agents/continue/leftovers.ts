import path from 'node:path';
import { listAt, textAt, timeAt } from '../../system/json';
import type { LeftoversDescription, SessionIn } from '../kit/description';
import { blankSession, idsInFolder } from '../kit/leftovers';
import { loggedIds } from '../kit/logged-ids';
import { ownLinesOf } from '../kit/messages';
import { assertUnshared, readLinkedJson } from '../kit/side-places';
import { describe } from './list';
import { chatLogsOf, devDataOf, fileOf, isSessionId, listOf, sessionsOf, storeOf } from './places';

/** Continue's own delete leaves the logs. A file that is removed by hand leaves its entry too. */
export const leftovers: LeftoversDescription<SessionIn> = {
  async candidates(store) {
    const { folder } = store;
    await assertUnshared(listOf(folder), devDataOf(folder), ...chatLogsOf(folder));
    const { times, isDamaged } = await loggedIds(chatLogsOf(folder));
    const list = listAt(await readLinkedJson(listOf(folder)));
    const entries = new Map(list.map((entry) => [textAt(entry, 'sessionId') ?? '', entry]));
    // Beside a damaged line, it cannot be told that a session has no prompts.
    const ids = new Set([...times.keys(), ...(isDamaged ? [] : entries.keys())]);
    return [...ids].filter(isSessionId).map((id) => {
      const createdAt = timeAt(Number(textAt(entries.get(id), 'dateCreated')));
      const facts = { updatedAt: times.get(id) ?? createdAt ?? 0, holdsPrompts: times.has(id) };
      const blank = blankSession(store, id, fileOf(folder, id));
      return { ...blank, ...describe(store, entries.get(id)), ...facts };
    });
  },
  existingIds: ({ folder }) =>
    idsInFolder(sessionsOf(folder), (name) => path.basename(name, '.json')),
  async *prompts(source) {
    for (const log of chatLogsOf(storeOf(source.location))) {
      for await (const record of ownLinesOf(source, log, 'sessionId')) {
        const at = timeAt(record, 'timestamp');
        yield { role: 'user', text: textAt(record, 'prompt') ?? '', at };
        yield { role: 'assistant', text: textAt(record, 'completion') ?? '', at };
      }
    }
  },
};

import path from 'node:path';
import { listAt, textAt, timeAt } from '../../system/json';
import { readChunks, recordOf, splitLines } from '../../system/lines';
import type { LeftoversDescription, SessionIn } from '../kit/description';
import { blankSession, idsInFolder } from '../kit/leftovers';
import { ownLinesOf } from '../kit/messages';
import { assertUnshared, isThere, readLinkedJson } from '../kit/side-places';
import { describe } from './list';
import { chatLogsOf, devDataOf, fileOf, isSessionId, listOf, sessionsOf } from './places';

/** When each session was last logged. A damaged line stands under `undefined`. */
export async function loggedIn(logs: readonly string[]): Promise<Map<string | undefined, number>> {
  const times = new Map<string | undefined, number>();
  for (const log of logs) {
    for await (const lines of (await isThere(log)) ? splitLines(readChunks(log)) : []) {
      for (const line of lines.filter(({ bytes }) => bytes.some((byte) => byte > 0x20))) {
        const record = recordOf(line);
        times.set(record && (textAt(record, 'sessionId') ?? ''), timeAt(record, 'timestamp') ?? 0);
      }
    }
  }
  return times;
}

/** Continue's own delete leaves the logs. A file that is removed by hand leaves its entry too. */
export const leftovers: LeftoversDescription<SessionIn> = {
  async candidates(store) {
    const { folder } = store;
    await assertUnshared(listOf(folder), devDataOf(folder), ...chatLogsOf(folder));
    const logged = await loggedIn(chatLogsOf(folder));
    const list = listAt(await readLinkedJson(listOf(folder)));
    const entries = new Map(list.map((entry) => [textAt(entry, 'sessionId'), entry]));
    // Beside a damaged line, it cannot be told that a session has no prompts.
    const ids = new Set([...logged.keys(), ...(logged.has(undefined) ? [] : entries.keys())]);
    return [...ids].flatMap((id = '') => {
      if (!isSessionId(id)) return [];
      const createdAt = timeAt(Number(textAt(entries.get(id), 'dateCreated')));
      const facts = { updatedAt: logged.get(id) ?? createdAt ?? 0, holdsPrompts: logged.has(id) };
      const blank = blankSession(store, id, fileOf(folder, id));
      return { ...blank, ...describe(store, entries.get(id)), ...facts };
    });
  },
  existingIds: ({ folder }) =>
    idsInFolder(sessionsOf(folder), (name) => path.basename(name, '.json')),
  async *prompts(source) {
    for (const log of chatLogsOf(path.resolve(source.location, '..', '..'))) {
      for await (const record of ownLinesOf(source, log, 'sessionId')) {
        const at = timeAt(record, 'timestamp');
        yield { role: 'user', text: textAt(record, 'prompt') ?? '', at };
        yield { role: 'assistant', text: textAt(record, 'completion') ?? '', at };
      }
    }
  },
};

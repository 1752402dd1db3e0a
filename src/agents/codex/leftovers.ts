import path from 'node:path';
import { unique } from '../../system/collections';
import { entryAt } from '../../system/files';
import { textAt, timeAt, valueAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import { yes } from '../../system/look';
import type { LeftoversDescription } from '../kit/description';
import { isLowerCaseUuid } from '../kit/ids';
import { blankSession } from '../kit/leftovers';
import { Scan } from '../kit/scan';
import { unsavedThreadTest } from './activity';
import { rolloutIdsOf } from './databases';
import { sideFilesByThread } from './footprint';
import type { CodexSession } from './list';
import { activeFolderOf, historyOf } from './places';
import { findRollouts } from './rollout-files';
import { readThreadIndex } from './thread-index';

type Typed = Pick<CodexSession, 'title' | 'updatedAt' | 'bytes'>;

/** `codex delete` leaves a thread's typed prompts and its side files. */
export const leftovers: LeftoversDescription<CodexSession> = {
  async candidates(store) {
    const typed = await typedByThread(store.folder);
    const ids = unique([...typed.keys(), ...(await sideFilesByThread(store.folder)).keys()]);
    const mayBeOpen = await unsavedThreadTest(store);
    return ids
      .filter(isLowerCaseUuid)
      .filter((id) => !mayBeOpen(id))
      .map((id) => {
        const file = path.join(activeFolderOf(store.folder), `rollout-${id}.jsonl`);
        const segment = { path: file, threadId: id, rolloutId: id, bytes: 0, modifiedAt: 0 };
        const segments = [{ ...segment, facts: {} }];
        return { ...blankSession(store, id, file), ...typed.get(id), segments };
      });
  },
  async existingIds(store) {
    const scan = new Scan();
    const { rollouts } = await findRollouts(store.folder, scan);
    // A thread that still has its row or its name was not deleted: its rollout is somewhere else.
    const indexed = await readThreadIndex(store, scan);
    if (scan.gaps[0]) throw new Error(scan.gaps[0].reason);
    return yes([...rolloutIdsOf(rollouts), ...indexed.keys()]);
  },
};

async function typedByThread(store: string): Promise<Map<string, Typed>> {
  const threads = new Map<string, Typed>();
  // A linked history is another store's too, whose threads we may not know.
  if ((await entryAt(historyOf(store)))?.isSymbolicLink()) return threads;
  for await (const record of readRecords(historyOf(store))) {
    const id = textAt(record, 'session_id') ?? '';
    const { title = textAt(record, 'text'), bytes = 0 } = threads.get(id) ?? {};
    const updatedAt = timeAt(Number(valueAt(record, 'ts')) * 1000) ?? 0;
    threads.set(id, { title, updatedAt, bytes: bytes + JSON.stringify(record).length });
  }
  return threads;
}

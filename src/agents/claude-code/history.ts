import path from 'node:path';
import { exists } from '../../system/files';
import { isObject, textAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import { historyOf } from './places';

/** The paste blobs that `history.jsonl` names and that exist, by session id. */
export async function pastesBySession(store: string): Promise<Map<string, Set<string>>> {
  const pastes = new Map<string, Set<string>>();
  for await (const record of readRecords(historyOf(store), '"contentHash"')) {
    const sessionId = textAt(record, 'sessionId') ?? '';
    for (const paste of isObject(record.pastedContents)
      ? Object.values(record.pastedContents)
      : []) {
      const hash = textAt(paste, 'contentHash');
      if (hash === undefined || !/^[0-9a-f]{1,64}$/i.test(hash)) continue;
      const blob = path.join(store, 'paste-cache', `${hash}.txt`);
      if (await exists(blob))
        pastes.set(sessionId, (pastes.get(sessionId) ?? new Set<string>()).add(blob));
    }
  }
  return pastes;
}

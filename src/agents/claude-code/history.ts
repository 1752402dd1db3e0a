import path from 'node:path';
import type { Part, Selector } from '../../model/part';
import { exists } from '../../system/files';
import { isObject, textAt, type JsonObject } from '../../system/json';
import { readRecords } from '../../system/lines';
import { historyOf } from './places';

/** The paste blobs that the stores' `history.jsonl` name and that exist, by session id. */
export async function pastesBySession(
  stores: readonly string[],
): Promise<Map<string, Set<string>>> {
  const pastes = new Map<string, Set<string>>();
  for (const store of stores) {
    for await (const record of readRecords(historyOf(store), '"contentHash"')) {
      const sessionId = textAt(record, 'sessionId') ?? '';
      for (const hash of hashesIn(record)) {
        const blob = path.join(store, 'paste-cache', `${hash}.txt`);
        if (await exists(blob))
          pastes.set(sessionId, (pastes.get(sessionId) ?? new Set<string>()).add(blob));
      }
    }
  }
  return pastes;
}

function hashesIn({ pastedContents }: JsonObject): string[] {
  const pastes = isObject(pastedContents) ? Object.values(pastedContents) : [];
  return pastes
    .flatMap((paste) => textAt(paste, 'contentHash') ?? [])
    .filter((hash) => /^[0-9a-f]{1,64}$/i.test(hash));
}

export function historyLines(store: string, where: Selector): Part {
  const lock = { style: 'folder', staleMs: 10_000 } as const;
  return { kind: 'lines', path: historyOf(store), where, orderBy: 'timestamp', lock };
}

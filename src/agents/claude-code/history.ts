import path from 'node:path';
import type { Source } from '../../model/message';
import type { Part, Selector } from '../../model/part';
import { exists } from '../../system/files';
import { objectAt, textAt, timeAt, type JsonObject } from '../../system/json';
import { readChunks, readRecords, recordOf, splitLines } from '../../system/lines';
import type { Said } from '../kit/description';
import { UUID, uuidsIn } from '../kit/ids';
import { ownLinesOf } from '../kit/messages';
import { textOf } from '../kit/unseen';
import type { ClaudeSession } from './list';
import { historyOf, pastesOf, storeOf } from './places';

/** Such as `/exit`, which is all that was typed in many an empty session. */
const BARE_COMMAND = /^\s*\/[\w:-]+\s*$/;

/** The paste blobs that the stores' `history.jsonl` name and that exist, by session id. */
export async function pastesBySession(
  stores: readonly string[],
): Promise<Map<string, Set<string>>> {
  const pastes = new Map<string, Set<string>>();
  for (const store of stores) {
    for await (const record of readRecords(historyOf(store), '"contentHash"')) {
      const sessionId = textAt(record, 'sessionId') ?? '';
      for (const blob of pastesIn(record).flatMap((paste) => blobOf(store, paste) ?? [])) {
        if (await exists(blob))
          pastes.set(sessionId, (pastes.get(sessionId) ?? new Set<string>()).add(blob));
      }
    }
  }
  return pastes;
}

function pastesIn({ pastedContents }: JsonObject): unknown[] {
  return Object.values(objectAt(pastedContents));
}

function blobOf(store: string, paste: unknown): string | undefined {
  const hash = textAt(paste, 'contentHash') ?? '';
  return /^[0-9a-f]{1,64}$/i.test(hash) ? path.join(pastesOf(store), `${hash}.txt`) : undefined;
}

export function historyLines(store: string, where: Selector): Part {
  const lock = { style: 'folder', staleMs: 10_000 } as const;
  return { kind: 'lines', path: historyOf(store), where, orderBy: 'timestamp', lock };
}

export function isPrompt(record: JsonObject): boolean {
  return pastesIn(record).length > 0 || !BARE_COMMAND.test(textAt(record, 'display') ?? '');
}

export interface Typed {
  /** The sessions in which something was typed. A damaged line counts for every id in it. */
  ids: Set<string>;
  /** A prompt that has lost its id may be that of any session which began before this time. */
  lostBefore: number;
}

export async function whoTyped(stores: readonly string[]): Promise<Typed> {
  const typed: Typed = { ids: new Set(), lostBefore: -Infinity };
  for (const store of stores) {
    let lostBefore = -Infinity;
    for await (const lines of splitLines(readChunks(historyOf(store)))) {
      for (const line of lines) {
        const record = recordOf(line);
        if (record) {
          if (isPrompt(record)) typed.ids.add(textAt(record, 'sessionId') ?? '');
          if (lostBefore === Infinity) lostBefore = timeAt(record, 'timestamp') ?? Infinity;
          continue;
        }
        const text = line.bytes.toString('latin1');
        for (const id of uuidsIn(text)) typed.ids.add(id);
        if (hasLostItsId(text)) lostBefore = Infinity;
      }
    }
    typed.lostBefore = Math.max(typed.lostBefore, lostBefore);
  }
  return typed;
}

/** A line that was torn has the next one appended to it, and so may end in another session's id. */
function hasLostItsId(damaged: string): boolean {
  const count = (pattern: RegExp): number => damaged.match(pattern)?.length ?? 0;
  const ids = count(new RegExp(`"sessionId":"${UUID}`, 'gi'));
  return damaged.trim() !== '' && ids < Math.max(1, count(/\{"display"/g));
}

/** What was typed in a session, each prompt followed by its pastes. */
export async function* typedPrompts(source: Source<ClaudeSession>): AsyncGenerator<Said> {
  // Leftovers in the trash know their store only by their location.
  for (const store of source.live?.store?.twins ?? [storeOf(source.location)]) {
    for await (const record of ownLinesOf(source, historyOf(store), 'sessionId')) {
      const texts = [textAt(record, 'display')];
      for (const paste of pastesIn(record)) {
        const blob = blobOf(store, paste);
        const file = blob && source.locate(blob);
        texts.push(textAt(paste, 'content') ?? (file && (await textOf(file))));
      }
      const text = texts.filter(Boolean).join('\n\n');
      yield { role: 'user', text, at: timeAt(record, 'timestamp') };
    }
  }
}

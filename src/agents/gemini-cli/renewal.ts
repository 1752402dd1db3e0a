import path from 'node:path';
import type { Renewal } from '../../model/part';
import { groupBy, memoize } from '../../system/collections';
import { filesIn } from '../../system/files';
import { textAt } from '../../system/json';
import type { Store } from '../kit/description';
import { readSaved } from '../kit/trace-rules';
import { runsIn } from './activity';
import { isConversation, messagesIn, recordsOf } from './messages';
import { folderOf, isDocument, isInChats, isScanned, shortIdOf } from './places';
import { readTranscript } from './transcript';

const RENEWAL_LINE = JSON.stringify({ $set: { lastUpdated: '{now}' } });

/**
 * The sweep goes by the recorded `lastUpdated`, and one expired copy takes all the others with it.
 * Gemini resumes the copy with the latest time, so they must keep their order.
 */
export function renewalFinder(
  store: Store,
  afterRestore = false,
): (files: readonly string[]) => Promise<Renewal> {
  const brokenSiblingsOf = brokenSiblingFinder(store);
  // Gemini overlooks the name that it gives an unreadable file itself.
  const suffix = `.unreadable-${store.env.now().getTime()}`;
  return async (files) => {
    const transcripts = files.filter((file) => isScanned(file) && isInChats(file));
    const dated: { path: string; olderByMs: number }[] = [];
    for (const file of transcripts) {
      const facts = await readSaved(file, readTranscript);
      if (facts?.sessionId && facts.lastUpdated)
        dated.push({ path: file, olderByMs: dated.length * 1000 });
    }
    const broken = afterRestore
      ? (await Promise.all(transcripts.map(brokenSiblingsOf))).flat()
      : [];
    const withJson = groupBy(dated, (each) => isDocument(each.path));
    return {
      // Tool outputs are swept by their folder's time.
      touch: true,
      append: (withJson.get(false) ?? []).map((each) => ({ ...each, line: RENEWAL_LINE })),
      stamp: (withJson.get(true) ?? []).map((each) => ({ ...each, key: 'lastUpdated' })),
      setAside: broken.map((file) => ({ path: file, suffix })),
    };
  };
}

/**
 * At each start Gemini deletes any transcript that it cannot resume, and with it every file whose name
 * ends in the same eight characters. Builds a function that gives each such transcript once.
 */
function brokenSiblingFinder(store: Store): (transcript: string) => Promise<string[]> {
  const byShortId = memoize(async (chats: string) =>
    groupBy((await filesIn(chats)).filter(isScanned), shortIdOf),
  );
  return async (transcript) => {
    const [chats, shortId] = [path.dirname(transcript), shortIdOf(transcript)];
    const files = (shortId && (await byShortId(chats)).get(shortId)?.splice(0)) || [];
    if (files.length < 2) return [];
    const examined = await Promise.all(
      files.map(async (file) => ({ file, is: await healthOf(file) })),
    );
    const having = (health: Health): string[] =>
      examined.filter(({ is }) => is === health).map(({ file }) => file);
    if (having('sound').length === 0) return [];
    // An empty transcript may be a session that has just begun. Moved, it would return as a stub.
    const empty = having('empty');
    const mayBeNew =
      empty.length > 0 && (await runsIn(store, folderOf(transcript)).catch(() => true));
    return [...having('broken'), ...(mayBeNew ? [] : empty)];
  };
}

type Health = 'sound' | 'empty' | 'broken';

async function healthOf(file: string): Promise<Health> {
  let [hasHeader, hasConversation] = [false, false];
  for await (const record of recordsOf(file)) {
    if (textAt(record, 'sessionId') && textAt(record, 'projectHash')) {
      if (record.kind === 'subagent') return 'broken';
      hasHeader = true;
    }
    hasConversation ||= messagesIn(record).some(isConversation);
    if (hasHeader && hasConversation) return 'sound';
  }
  return hasHeader ? 'empty' : 'broken';
}

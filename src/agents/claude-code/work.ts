import path from 'node:path';
import type { Part } from '../../model/part';
import { walk } from '../../system/trees';
import type { Store } from '../kit/description';
import { oncePerStore } from '../kit/stores';
import { assertAllSeen, textOf } from '../kit/unseen';
import { whoTyped } from './history';
import type { ClaudeSession } from './list';
import { readSidebar } from './sidebar';
import { indexStore } from './store-index';

/** What all sessions share, or have just for being opened, named or archived. Any other file may be work. */
const BOOKKEEPING = [
  /^history\.jsonl$/,
  /^projects\/[^/]+\/sessions-index\.json$/,
  /^(?:session-env|debug|usage-data)\//,
  /^tasks\/[^/]+\/\.(?:lock|highwatermark)$/,
  /^teams\/session-[0-9a-f]{8}\/config\.json$/,
  /^projects\/[^/]+\/[^/]+\/(?:custom-title|archived)\.json$/,
  /^projects\/[^/]+\/[^/]+\.desktop-released\.json$/,
];
const EMPTY_JSON = /^\s*(?:\[\s*\]|\{\s*\})\s*$/;
const LONGEST_EMPTY_JSON = 8;

/** Says whether a session may have prompts in the history, or an entry in Claude Desktop, which may queue input. */
const inputFinderOf = oncePerStore(async (store: Store) => {
  const sidebar = await readSidebar(store.env);
  assertAllSeen([...(await indexStore(store)).unseen, ...sidebar.unseen]);
  const { ids, lostBefore } = await whoTyped(store.twins);
  return ({ sessionId, facts }: ClaudeSession) =>
    ids.has(sessionId) ||
    (facts.firstMessageAt ?? 0) < lostBefore ||
    sidebar.recordsOf(sessionId).length > 0;
});

/** Throws while a place that could hold its work cannot be read. */
export async function holdsWork(session: ClaudeSession, parts: readonly Part[]): Promise<boolean> {
  const { location, store } = session;
  if ((await inputFinderOf(store))(session)) return true;
  const isBookkeeping = (file: string): boolean =>
    store.twins.some((folder) => {
      const name = path.relative(folder, file).replaceAll(path.sep, '/');
      return BOOKKEEPING.some((pattern) => pattern.test(name));
    });
  for (const part of parts) {
    if (part.path === location) continue;
    for await (const { path: file, stats } of walk(part.path)) {
      if (stats.isDirectory() || stats.size === 0 || isBookkeeping(file)) continue;
      if (!stats.isFile() || stats.size > LONGEST_EMPTY_JSON) return true;
      // Old releases give every session an empty to-do list.
      if (!file.endsWith('.json') || !EMPTY_JSON.test((await textOf(file)) ?? '')) return true;
    }
  }
  return false;
}

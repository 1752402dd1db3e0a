import path from 'node:path';
import type { Footprint } from '../../core/agent';
import type { Part, Renewal } from '../../core/parts/schema';
import { groupBy, memoize } from '../../system/collections';
import { entriesOf, exists, namesIn } from '../../system/files';
import type { Copy, GeminiSession } from './list';
import { chatsOf, isDocument, isScanned, promptLogOf } from './places';
import { promptLogPart } from './prompt-log';

/** Folders of the whole project. `--session-id` would let a session take one of these names. */
const RESERVED = /^(?:chats|logs|tool-outputs|memory|checkpoints|plans|tracker|tasks|images)$/i;
const RENEWAL_LINE = JSON.stringify({ $set: { lastUpdated: '{now}' } });

/** A project folder's entries that are named for a session or subagent, by that id. */
type Index = Map<string | undefined, { file: string }[]>;

export async function footprintsOf(
  targets: readonly GeminiSession[],
  live: readonly GeminiSession[],
): Promise<Footprint[]> {
  const indexOf = memoize(indexFolder);
  const hasPromptLog = memoize((folder: string) => exists(promptLogOf(folder)));
  const liveIds = new Set(live.map(({ sessionId }) => sessionId));
  const footprints: Footprint[] = [];
  for (const { sessionId, project, copies } of targets) {
    const parts = copies.map(({ file }): Part => ({ kind: 'owned', path: file }));
    const indexes = await Promise.all(project.folders.map(indexOf));
    const family = new Set([sessionId]);
    let todos = 0;
    for (const id of family) {
      for (const { file } of indexes.flatMap((index) => index.get(id) ?? [])) {
        parts.push({ kind: 'owned', path: file });
        if (project.folders.includes(path.dirname(file))) todos += await countTodos(file);
        if (!project.folders.map(chatsOf).includes(path.dirname(file))) continue;
        for (const child of await subagentsIn(file)) if (!liveIds.has(child)) family.add(child);
      }
    }
    for (const folder of project.folders) {
      if (await hasPromptLog(folder)) parts.push(promptLogPart(folder, { sessionId: [sessionId] }));
    }
    footprints.push({ parts, renewal: renewalOf(copies), subagents: [...family].slice(1), todos });
  }
  return footprints;
}

async function indexFolder(folder: string): Promise<Index> {
  const found: { id: string | undefined; file: string }[] = [];
  const add = async (parent: string, pattern: RegExp, folders: boolean): Promise<void> => {
    for (const entry of await entriesOf(parent)) {
      if (folders ? !entry.isDirectory() && !entry.isSymbolicLink() : entry.isDirectory()) continue;
      if (parent === folder && RESERVED.test(entry.name)) continue;
      found.push({ id: pattern.exec(entry.name)?.[1], file: path.join(parent, entry.name) });
    }
  };
  await add(chatsOf(folder), /^([\w-]+)$/, true);
  await add(path.join(folder, 'tool-outputs'), /^session-(.+)$/, true);
  await add(path.join(folder, 'logs'), /^session-(.+)\.jsonl$/, false);
  await add(folder, /^([\w-]+)$/, true);
  return groupBy(found, ({ id }) => id);
}

async function subagentsIn(folder: string): Promise<string[]> {
  return (await namesIn(folder)).flatMap((name) => /^(.+)\.jsonl?$/.exec(name)?.[1] ?? []);
}

async function countTodos(artifacts: string): Promise<number> {
  const names = await namesIn(path.join(artifacts, 'tracker'));
  return names.filter((name) => name.endsWith('.json')).length;
}

/**
 * Retention goes by the recorded `lastUpdated`, and one expired copy takes all the others with it.
 * Gemini resumes the copy with the latest time, so they must keep their order.
 */
function renewalOf(copies: readonly Copy[]): Renewal {
  const renewed = copies
    .filter(({ file, facts }) => isScanned(file) && facts.sessionId && facts.lastUpdated)
    .map(({ file }, rank) => ({ path: file, olderByMs: rank * 1000 }));
  return {
    // Tool outputs are swept by their folder's time.
    touch: true,
    append: renewed
      .filter((each) => !isDocument(each.path))
      .map((each) => ({ ...each, line: RENEWAL_LINE })),
    stamp: renewed
      .filter((each) => isDocument(each.path))
      .map((each) => ({ ...each, key: 'lastUpdated' })),
  };
}

import path from 'node:path';
import { groupBy, memoize } from '../../system/collections';
import { entriesOf, namesIn } from '../../system/files';
import type { GeminiSession } from './list';
import { chatsOf } from './places';

/** Folders of the whole project. `--session-id` would let a session take one of these names. */
const RESERVED = /^(?:chats|logs|tool-outputs|memory|checkpoints|plans|tracker|tasks|images)$/i;

/** A project folder's entries that are named for a session or subagent, by that id. */
type Index = Map<string | undefined, { file: string }[]>;

/** Gives a session's files besides its transcripts, its subagents' included. */
export type SideFileFinder = (
  session: Pick<GeminiSession, 'sessionId' | 'project'>,
) => Promise<{ files: string[]; subagents: string[] }>;

/** Reads each project folder once. A subagent with the id of one of `sessions` is not followed. */
export function sideFileFinder(sessions: readonly GeminiSession[] = []): SideFileFinder {
  const indexOf = memoize(indexFolder);
  const sessionIds = new Set(sessions.map(({ sessionId }) => sessionId));
  return async ({ sessionId, project }) => {
    const indexes = await Promise.all(project.folders.map(indexOf));
    const family = new Set([sessionId]);
    const files: string[] = [];
    for (const id of family) {
      for (const { file } of indexes.flatMap((index) => index.get(id) ?? [])) {
        files.push(file);
        if (!project.folders.map(chatsOf).includes(path.dirname(file))) continue;
        for (const child of await subagentsIn(file)) if (!sessionIds.has(child)) family.add(child);
      }
    }
    return { files, subagents: [...family].slice(1) };
  };
}

export async function indexFolder(folder: string): Promise<Index> {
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

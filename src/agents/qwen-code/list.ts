import path from 'node:path';
import { textAt, timeAt, type JsonObject } from '../../system/json';
import { FileEnds } from '../../system/jsonl-window';
import type { SessionIn } from '../kit/description';
import { blankSession } from '../kit/leftovers';
import { LONGEST_TITLE, type Scan } from '../kit/scan';
import { entriesSeenIn, foldersOrLinksIn } from '../kit/side-places';
import { isSilent, leafIn, promptIn } from './messages';
import { below, CHATS, folderNameOf, projectFolderOf, projectsOf, TRANSCRIPT } from './places';
import type { QwenStore } from './places';

/** Qwen looks for a name no further from either end, and so repeats it as the file grows. */
const WINDOW = 64 * 1024;

export type QwenSession = SessionIn<QwenStore> & { leaf?: string };

export function list(store: QwenStore, scan: Scan): Promise<QwenSession[]> {
  return scan.projectFolders(projectsOf(store), async (project) => {
    const sessions: QwenSession[] = [];
    for (const location of await chatsIn([project], TRANSCRIPT)) {
      const file = await scan.file(location, readFacts);
      if (!file) continue;
      const { updatedAt = file.modifiedAt, ...facts } = file.facts ?? {};
      const labels = path.dirname(location).endsWith('archive') ? ['archived'] : undefined;
      const blank = blankSession(store, path.basename(location, '.jsonl'), location);
      sessions.push({ ...blank, ...facts, bytes: file.bytes, updatedAt, labels });
    }
    return sessions;
  });
}

/** Also those that a listing leaves out: behind a link, or set aside under a longer name. */
export async function everyTranscript(store: QwenStore): Promise<string[]> {
  return chatsIn(await foldersOrLinksIn(projectsOf(store)), /^[\da-f-]+\.jsonl/i);
}

async function chatsIn(projects: readonly string[], pattern: RegExp): Promise<string[]> {
  const files: string[] = [];
  for (const chats of below(projects, ...CHATS))
    for (const { name } of await entriesSeenIn(chats))
      if (pattern.test(name)) files.push(path.join(chats, name));
  return files;
}

function readFacts(file: string, size: number): Partial<QwenSession> {
  using ends = new FileEnds(file, size);
  const [head, tail] = [ends.head(WINDOW), ends.tail(WINDOW)];
  const nameIn = (at: JsonObject): string | undefined => textAt(at, 'systemPayload', 'customTitle');
  const name = tail.last('"custom_title"', nameIn) ?? head.last('"custom_title"', nameIn);
  const first = head.first('"uuid"', (record) => record);
  const [began, last] = [textAt(first, 'cwd'), tail.last('"cwd"', (each) => textAt(each, 'cwd'))];
  // `/cd` moves the file to another project's folder, and a worktree's may lie in its repository's.
  const folders = [began, last, began?.replace(/[\\/]\.qwen[\\/]worktrees[\\/].*/, '')];
  const own = path.basename(projectFolderOf(file));
  return {
    cwd: folders.find((each) => each && folderNameOf(each) === own) ?? began ?? last ?? null,
    title: (name ?? head.first('"user"', promptIn))?.slice(0, LONGEST_TITLE),
    updatedAt: tail.last('"message"', (record) => timeAt(record, 'timestamp')),
    branch: tail.last('"gitBranch"', (record) => textAt(record, 'gitBranch')),
    empty: first && head.whole && head.everyRecord(isSilent),
    // A fork copies its source's records, with their ids.
    lineage: textAt(first, 'uuid'),
    forkedFrom: textAt(first, 'forkedFrom', 'sessionId'),
    leaf: tail.last('"uuid"', leafIn),
  };
}

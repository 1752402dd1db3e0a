import path from 'node:path';
import { namesIn, readJson } from '../../system/files';
import { parseJson, textAt, timeAt, valueAt } from '../../system/json';
import { FileEnds } from '../../system/jsonl-window';
import { blankSession } from '../kit/leftovers';
import { LONGEST_TITLE, type Scan } from '../kit/scan';
import { typedIn } from '../kit/tasks/blocks';
import { listFolders, listTasks } from '../kit/tasks/list';
import { promptsIn } from './messages';
import { manifestOf, messagesOf, usualStores, type ClineSession, type ClineStore } from './places';

/** An empty session's file is little more than the system prompt, and is read whole. */
const WINDOW = 32 * 1024;
const NEWEST_FORMAT = 1;

export async function list(store: ClineStore, scan: Scan): Promise<ClineSession[]> {
  const sessions = await listFolders(store.sessions, scan, (each) =>
    readSession(store, scan, each),
  );
  const tasks = await listTasks(store, scan);
  if (tasks.length === 0) return sessions;
  // A task that is resumed goes on as a session with its id, and Cline lists the two as one.
  const home = store.origin === 'other' ? usualStores(store)[0].sessions : store.sessions;
  const names = new Set(await namesIn(home).catch(() => []));
  const own: ClineSession[] = [];
  for (const task of tasks) {
    const folder = path.join(home, task.sessionId);
    if (!names.has(task.sessionId) || !(await readSession(store, scan, folder))) own.push(task);
  }
  return [...sessions, ...own];
}

async function readSession(
  store: ClineStore,
  scan: Scan,
  folder: string,
): Promise<ClineSession | undefined> {
  const manifest = await scan.file(manifestOf(folder), readManifest);
  const messages = await scan.file(messagesOf(folder), readHead);
  const file = messages ?? manifest;
  if (!file) return undefined;
  const { title, cwd = null, branch, isBlank } = manifest?.facts ?? {};
  const needsPrompt = title === undefined && messages?.facts?.isEmpty === false;
  return {
    ...blankSession(store, path.basename(folder), folder),
    title: needsPrompt ? await firstPrompt(messagesOf(folder)) : title,
    cwd,
    branch,
    updatedAt: messages?.facts?.updatedAt ?? file.modifiedAt,
    bytes: (manifest?.bytes ?? 0) + (messages?.bytes ?? 0),
    empty: isBlank && messages?.facts?.isEmpty,
  };
}

async function readManifest(
  file: string,
): Promise<{ title?: string; cwd?: string; branch?: string; isBlank: boolean }> {
  const manifest = await readJson(file);
  const prompt = textAt(manifest, 'prompt');
  const title = textAt(manifest, 'metadata', 'title') ?? (prompt && (typedIn(prompt) ?? prompt));
  return {
    title: title?.slice(0, LONGEST_TITLE),
    cwd: textAt(manifest, 'cwd'),
    branch: textAt(manifest, 'metadata', 'git', 'branch'),
    isBlank: valueAt(manifest, 'version') === NEWEST_FORMAT && prompt === undefined,
  };
}

function readHead(file: string, size: number): { updatedAt?: number; isEmpty: boolean } {
  using ends = new FileEnds(file, size);
  const { bytes, whole } = ends.head(WINDOW);
  const updatedAt = timeAt(/"updated_at":\s*"([^"]+)"/.exec(bytes.toString('latin1', 0, 256))?.[1]);
  const messages = whole && valueAt(parseJson(bytes.toString('utf8')), 'messages');
  return { updatedAt, isEmpty: Array.isArray(messages) && messages.length === 0 };
}

async function firstPrompt(file: string): Promise<string | undefined> {
  for await (const prompt of promptsIn(file)) return prompt.slice(0, LONGEST_TITLE);
  return undefined;
}

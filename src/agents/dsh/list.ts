import fs from 'node:fs';
import path from 'node:path';
import type { Scan, StoredSession } from '../../core/agent';
import { isMissing, messageOf } from '../../system/errors';
import { foldersIn } from '../../system/files';
import { annotate } from './annotations';
import { logsIn, readFacts, type LogFacts } from './log';
import { idOfName, sessionsOf } from './places';

/** Its `location` is its folder. */
export interface DshSession extends StoredSession {
  store: string;
  generation: number;
  facts: LogFacts;
}

/** The folders in `sessions/`, without other tools' hidden ones. */
export async function projectFolders(store: string): Promise<string[]> {
  const folders = await foldersIn(sessionsOf(store));
  return folders.filter((folder) => !path.basename(folder).startsWith('.'));
}

export async function listStore(store: string, scan: Scan): Promise<DshSession[]> {
  const sessions: DshSession[] = [];
  const skip = (folder: string, error: unknown): undefined =>
    void scan.warn(`${folder} cannot be read: ${messageOf(error)}`);
  for (const project of await projectFolders(store)) {
    const folders = await foldersIn(project).catch((error: unknown) => skip(project, error));
    for (const folder of folders ?? []) {
      const session = await readSession(store, folder, scan).catch((error: unknown) =>
        skip(folder, error),
      );
      if (session) sessions.push(session);
    }
  }
  await annotate(store, sessions, scan);
  return sessions;
}

async function readSession(
  store: string,
  location: string,
  scan: Scan,
): Promise<DshSession | undefined> {
  const [log, older] = logsIn(location);
  const stats = log && fs.lstatSync(log.file, { throwIfNoEntry: false });
  if (!log || !stats) return undefined;
  let facts: LogFacts = {};
  try {
    if (stats.isFile())
      facts = await scan.rememberAsync(log.file, stats, () => readFacts(log.file, stats.size));
  } catch (error) {
    if (isMissing(error)) return undefined;
    scan.warn(`${log.file} cannot be read: ${messageOf(error)}`);
  }
  return {
    // Not the header's id: a copied folder must not claim the records of its original.
    sessionId: idOfName(path.basename(location)),
    title: facts.title?.text ?? facts.firstPrompt,
    cwd: facts.cwd ?? null,
    updatedAt: facts.lastEventAt ?? stats.mtimeMs,
    bytes: stats.size,
    location,
    projectNames: [path.basename(path.dirname(location))],
    // An older generation was not read.
    empty: (facts.empty && !older) || undefined,
    lineage: facts.firstMessage,
    ...(facts.isSubagent ? { parentId: facts.parentSession } : { forkedFrom: facts.parentSession }),
    store,
    generation: log.generation,
    facts,
  };
}

import path from 'node:path';
import { foldersIn } from '../../system/files';
import type { Store } from '../kit/description';
import type { Scan } from '../kit/scan';
import { annotate } from './annotations';
import { logsIn, readFacts } from './log';
import { idOfName, sessionsOf } from './places';
import type { DshSession } from './session';

export async function list(store: Store, scan: Scan): Promise<DshSession[]> {
  const sessions = await scan.projectFolders(sessionsOf(store.folder), async (project) => {
    const found: DshSession[] = [];
    for (const folder of await foldersIn(project)) {
      const session = await scan.attempt(folder, () => readSession(store, folder, scan));
      if (session) found.push(session);
    }
    return found;
  });
  await annotate(store.folder, sessions, scan);
  return sessions;
}

async function readSession(
  store: Store,
  location: string,
  scan: Scan,
): Promise<DshSession | undefined> {
  const [log, older] = logsIn(location);
  const scanned = log && (await scan.file(log.file, readFacts));
  if (!log || !scanned) return undefined;
  const { facts = {}, bytes, modifiedAt } = scanned;
  return {
    // Not the header's id: a copied folder must not claim the records of its original.
    sessionId: idOfName(path.basename(location)),
    title: facts.title?.text ?? facts.firstPrompt,
    cwd: facts.cwd ?? null,
    updatedAt: facts.lastEventAt ?? modifiedAt,
    bytes,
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

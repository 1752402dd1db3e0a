import fs from 'node:fs';
import path from 'node:path';
import type { Stray } from '../../core/agent';
import type { Part } from '../../core/parts/schema';
import { groupBy, unique } from '../../system/collections';
import type { Environment } from '../../system/environment';
import { entryAt, filesIn } from '../../system/files';
import { textAt, timeAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import { strayOf } from '../strays';
import { footprintsOf } from './footprint';
import { projectFolders, SESSION_ID, type ClaudeSession } from './list';
import { folderNameOf, historyOf, projectsOf, type Places } from './places';
import { indexStore } from './store-index';
import { readTranscript } from './transcript';
import { usageOf } from './usage';

/** `<project>_<id>.jsonl` in `projects/.bak`; `<id>.jsonl` in a project's own `.bak`; or `<id>.jsonl.bak`. */
const BACKUP = new RegExp(`^(?:(.+)_)?(${SESSION_ID.source.slice(1)})\\.jsonl(?:\\.bak)?$`, 'i');
/** A transcript that someone has packed or renamed is a whole conversation, not a leftover. */
const SET_ASIDE = /\.jsonl\.(?!superseded-)[^\\/]+$/;

/** A session as it would be listed if its transcript were in place. */
type Absent = ClaudeSession & { backup?: string };

export async function straysOf(
  env: Environment,
  places: Places,
  live: readonly ClaudeSession[],
): Promise<Stray[]> {
  const taken = new Set(live.map(({ sessionId }) => sessionId));
  const absent: Absent[] = [];
  for (const store of places.listed) {
    // Sessions on a disk that is away, or in another store that shares the history, would look gone.
    if ((await projectFolders(store)).length === 0) continue;
    if ((await entryAt(historyOf(store)))?.isSymbolicLink()) continue;
    for (const session of [...(await backupsIn(store)), ...(await leftoversIn(places, store))]) {
      if (!taken.has(session.sessionId)) absent.push(session);
      taken.add(session.sessionId);
    }
  }
  // A session that has just begun has no transcript yet.
  const inUse = await usageOf(env, places, absent);
  const closed = absent.filter((session) => !inUse.has(session));
  const footprints = await footprintsOf(env, places, closed, live);
  return Promise.all(
    closed.map((session, index) => {
      const { parts: [, ...others] = [], renewal } = footprints[index] ?? {};
      if (session.backup === undefined) return strayOf('leftover', session, { parts: others });
      const transcript: Part = { kind: 'owned', path: session.location, foundAt: session.backup };
      return strayOf('backup', session, {
        parts: [transcript, ...others.filter((part) => part.path !== session.backup)],
        renewal,
      });
    }),
  );
}

async function backupsIn(store: string): Promise<Absent[]> {
  const projects = projectsOf(store);
  const found: Absent[] = [];
  for (const folder of [projects, ...(await projectFolders(store))]) {
    const renamed = (await filesIn(folder)).filter((file) => file.endsWith('.bak'));
    for (const backup of [...(await filesIn(path.join(folder, '.bak'))), ...renamed]) {
      const [, named, sessionId] = BACKUP.exec(path.basename(backup)) ?? [];
      if (sessionId === undefined || named?.startsWith('.')) continue;
      const { size, mtimeMs } = fs.statSync(backup);
      const facts = readTranscript(backup, size, sessionId);
      const home =
        folder === projects ? path.join(folder, named ?? folderNameOf(facts.cwd)) : folder;
      found.push({
        sessionId,
        title: facts.latestCustomTitle ?? facts.title,
        cwd: facts.cwd ?? null,
        updatedAt: facts.lastMessageAt ?? mtimeMs,
        bytes: 0,
        location: path.join(home, `${sessionId}.jsonl`),
        store,
        facts,
        backup,
      });
    }
  }
  return found;
}

async function leftoversIn(places: Places, store: string): Promise<Absent[]> {
  const { inProjects, elsewhere } = await indexStore(places, store);
  const typed = [];
  for (const each of places.sharing(store)) {
    for await (const record of readRecords(historyOf(each))) typed.push(record);
  }
  const prompts = groupBy(typed, (record) => textAt(record, 'sessionId') ?? '');
  // Not by the temp folder, which other stores share, or by `debug`, whose start-up logs have ids too.
  const inStore = (file: string): boolean =>
    file.startsWith(store + path.sep) && path.basename(path.dirname(file)) !== 'debug';
  const owners = [...inProjects, ...elsewhere].filter(([, files]) => files.some(inStore));
  return unique([...prompts.keys(), ...owners.map(([sessionId]) => sessionId)])
    .filter((sessionId) => SESSION_ID.exec(sessionId)?.[0] === sessionId)
    .filter((sessionId) => !inProjects.get(sessionId)?.some((file) => SET_ASIDE.test(file)))
    .map((sessionId) => {
      const own = prompts.get(sessionId) ?? [];
      const cwd = textAt(own[0], 'project') ?? null;
      const sibling = inProjects.get(sessionId)?.find(inStore);
      const folder = sibling
        ? path.dirname(sibling)
        : path.join(projectsOf(store), folderNameOf(cwd));
      return {
        sessionId,
        title: textAt(own[0], 'display'),
        cwd,
        updatedAt: timeAt(own.at(-1), 'timestamp') ?? 0,
        bytes: own.reduce((bytes, record) => bytes + JSON.stringify(record).length, 0),
        location: path.join(folder, `${sessionId}.jsonl`),
        store,
        facts: {},
      };
    });
}

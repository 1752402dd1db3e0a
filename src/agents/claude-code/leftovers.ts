import fs from 'node:fs';
import path from 'node:path';
import { groupBy, sum, unique } from '../../system/collections';
import { entryAt, filesIn, namesIn } from '../../system/files';
import { textAt, timeAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import { NO, yes } from '../../system/look';
import type { LeftoversDescription, Store } from '../kit/description';
import { isUuid, UUID } from '../kit/ids';
import { blankSession } from '../kit/leftovers';
import { projectFolders } from '../kit/scan';
import { idOfTranscript, sessionOf, type ClaudeSession } from './list';
import { folderNameOf, historyOf, projectsOf } from './places';
import { indexStore } from './store-index';
import { readTranscript } from './transcript';

/** `<project>_<id>.jsonl` in `projects/.bak`; `<id>.jsonl` in a project's own `.bak`; or `<id>.jsonl.bak`. */
const BACKUP = new RegExp(`^(?:(.+)_)?(${UUID})\\.jsonl(?:\\.bak)?$`, 'i');
/** A transcript that someone has packed or renamed is a whole conversation, and no leftover. */
const SET_ASIDE = /\.jsonl\.(?!superseded-)[^\\/]+$/;

export const leftovers: LeftoversDescription<ClaudeSession> = {
  async candidates(store) {
    // A linked history is another store's too, whose sessions we may not know.
    if ((await entryAt(historyOf(store.folder)))?.isSymbolicLink()) return [];
    return [...(await backupsIn(store)), ...(await namedInSidePlaces(store))];
  },
  async existingIds({ folder }) {
    const projects = await projectFolders(projectsOf(folder));
    const names = (await Promise.all(projects.map(namesIn))).flat();
    return projects.length === 0 ? NO : yes(names.flatMap((name) => idOfTranscript(name) ?? []));
  },
};

async function backupsIn(store: Store): Promise<ClaudeSession[]> {
  const projects = projectsOf(store.folder);
  const found: ClaudeSession[] = [];
  for (const folder of [projects, ...(await projectFolders(projects))]) {
    const renamed = (await filesIn(folder)).filter((file) => file.endsWith('.bak'));
    for (const backupAt of [...(await filesIn(path.join(folder, '.bak'))), ...renamed]) {
      const [, named, sessionId] = BACKUP.exec(path.basename(backupAt)) ?? [];
      if (sessionId === undefined || named?.startsWith('.')) continue;
      const { size, mtimeMs: modifiedAt } = fs.statSync(backupAt);
      const facts = readTranscript(backupAt, size, sessionId);
      const home =
        folder === projects ? path.join(folder, named ?? folderNameOf(facts.cwd)) : folder;
      const location = path.join(home, `${sessionId}.jsonl`);
      const session = sessionOf(store, sessionId, location, { bytes: 0, modifiedAt, facts });
      found.push({ ...session, backupAt });
    }
  }
  return found;
}

async function namedInSidePlaces(store: Store): Promise<ClaudeSession[]> {
  const { inProjects, elsewhere } = await indexStore(store);
  const typed = [];
  for (const folder of store.twins) {
    for await (const record of readRecords(historyOf(folder))) typed.push(record);
  }
  const prompts = groupBy(typed, (record) => textAt(record, 'sessionId'));
  // Not by the temp folder, which other stores share, or by `debug`, whose start-up logs have ids too.
  const inStore = (file: string): boolean =>
    file.startsWith(store.folder + path.sep) && path.basename(path.dirname(file)) !== 'debug';
  const owners = [...inProjects, ...elsewhere].filter(([, files]) => files.some(inStore));

  return unique([...prompts.keys(), ...owners.map(([sessionId]) => sessionId)])
    .filter(isUuid)
    .filter((sessionId) => !inProjects.get(sessionId)?.some((file) => SET_ASIDE.test(file)))
    .map((sessionId) => {
      const own = prompts.get(sessionId) ?? [];
      const cwd = textAt(own[0], 'project') ?? null;
      const sibling = inProjects.get(sessionId)?.find(inStore);
      const folder = sibling
        ? path.dirname(sibling)
        : path.join(projectsOf(store.folder), folderNameOf(cwd));
      return {
        ...blankSession(store, sessionId, path.join(folder, `${sessionId}.jsonl`)),
        title: textAt(own[0], 'display'),
        cwd,
        updatedAt: timeAt(own.at(-1), 'timestamp') ?? 0,
        bytes: sum(own.map((record) => JSON.stringify(record).length)),
        facts: {},
      };
    });
}

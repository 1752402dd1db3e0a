import fs from 'node:fs';
import path from 'node:path';
import { groupBy, sum, unique } from '../../system/collections';
import { entryAt, exists, filesIn } from '../../system/files';
import { parseObject, textAt, timeAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import { known, NO } from '../../system/look';
import { realPathOrSame } from '../../system/paths';
import type { LeftoversDescription, Store } from '../kit/description';
import { isUuid, UUID } from '../kit/ids';
import { blankSession } from '../kit/leftovers';
import { projectFolders } from '../kit/scan';
import { assertAllSeen, textOf } from '../kit/unseen';
import { SharedOutput } from './forks';
import { isPrompt, typedPrompts, whoTyped } from './history';
import { sessionOf, type ClaudeSession } from './list';
import { deletionMarkersOf, folderNameOf, historyOf, projectsOf } from './places';
import { readSidebar, type Sidebar } from './sidebar';
import { indexStore, transcriptIds } from './store-index';
import { releaseMarkerOf } from './sweep';
import { allBut } from './tool-output';
import { readTranscript } from './transcript';

/** `<project>_<id>.jsonl` in `projects/.bak`; `<id>.jsonl` in a project's own `.bak`; or `<id>.jsonl.bak`. */
const BACKUP = new RegExp(`^(?:(.+)_)?(${UUID})\\.jsonl(?:\\.bak)?$`, 'i');
/** A transcript that someone has packed or renamed is a whole conversation, and no leftover. */
const SET_ASIDE = /\.jsonl\.(?!superseded-)[^\\/]+$/;

export const leftovers: LeftoversDescription<ClaudeSession> = {
  async candidates(store, live) {
    // A linked history is another store's too, whose sessions we may not know.
    const history = await entryAt(historyOf(store.folder));
    if (history && (history.isSymbolicLink() || history.nlink > 1)) return [];
    return [...(await backupsIn(store)), ...(await namedInSidePlaces(store, live))];
  },
  async existingIds(store) {
    const ids = await known(() => transcriptIds(store));
    // With no project at all, `projects` may be where a disk is yet to be mounted.
    return ids.is === 'yes' && (await projectFolders(projectsOf(store.folder))).length === 0
      ? NO
      : ids;
  },
  prompts: typedPrompts,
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

async function namedInSidePlaces(
  store: Store,
  live: readonly ClaudeSession[],
): Promise<ClaudeSession[]> {
  const index = await indexStore(store);
  const sidebar = await readSidebar(store.env);
  assertAllSeen([...index.unseen, ...sidebar.unseen]);
  const typed = [];
  for (const folder of store.twins) {
    for await (const record of readRecords(historyOf(folder))) typed.push(record);
  }
  const prompts = groupBy(typed, (record) => textAt(record, 'sessionId'));
  const prompted = await whoTyped(store.twins);
  const { inProjects, elsewhere, teams } = index;
  const leads = teams.map(({ lead }) => lead);
  const ids = unique([...prompts.keys(), ...inProjects.keys(), ...elsewhere.keys(), ...leads]);
  const liveIds = new Set(live.map(({ sessionId }) => sessionId));
  // Not by the temp folder, which other stores share, or by `debug`, whose start-up logs have ids too.
  const inStore = (file: string): boolean =>
    file.startsWith(store.folder + path.sep) && path.basename(path.dirname(file)) !== 'debug';
  const output = new SharedOutput({ live, stays: () => true, areGone: true }, index);

  const found: ClaudeSession[] = [];
  for (const sessionId of ids.filter(isUuid).filter((id) => !liveIds.has(id))) {
    const own = prompts.get(sessionId) ?? [];
    const beside = inProjects.get(sessionId) ?? [];
    const apart = [
      ...(elsewhere.get(sessionId) ?? []),
      ...teams.flatMap(({ lead, folders }) => (lead === sessionId ? folders : [])),
    ];
    const records = sidebar.recordsOf(sessionId);
    if (beside.some((file) => SET_ASIDE.test(file))) continue;
    if (apart.some((file) => isBehindLink(store, file))) continue;
    if (records.some(({ isOpaque }) => isOpaque)) continue;
    const files = [...beside, ...apart].filter(inStore);
    if (own.length === 0 && (await holdsOnlyLent(sessionId, files, output))) continue;

    const cwd = textAt(own[0], 'project') ?? null;
    const sibling = beside.find(inStore);
    const folder = sibling
      ? path.dirname(sibling)
      : path.join(projectsOf(store.folder), folderNameOf(cwd));
    const location = path.join(folder, `${sessionId}.jsonl`);
    const updatedAt = timeAt(own.at(-1), 'timestamp') ?? 0;
    const times = await Promise.all(files.map(async (file) => (await entryAt(file))?.mtimeMs ?? 0));
    const isRemembered = prompted.ids.has(sessionId) || records.length > 0;
    const isUnwanted = await wasDeleted(store, location, sidebar);
    // Its prompts may be the ones that can no longer be told from others.
    if (!isRemembered && !isUnwanted && prompted.lostBefore > 0) continue;
    found.push({
      ...blankSession(store, sessionId, location),
      title: textAt(own.find(isPrompt) ?? own[0], 'display'),
      cwd,
      updatedAt,
      modifiedAt: Math.max(updatedAt, ...times),
      bytes: sum(own.map((record) => JSON.stringify(record).length)),
      facts: {},
      holdsPrompts: isRemembered && !isUnwanted,
    });
  }
  return found;
}

/** A side folder that is a link may be another store's too, whose sessions we may not know. */
function isBehindLink({ twins }: Store, file: string): boolean {
  const folder = path.dirname(file);
  const home = twins.find((each) => folder.startsWith(each + path.sep)) ?? folder;
  const real = realPathOrSame(folder);
  return !twins.some(
    (each) => real === path.join(realPathOrSame(each), path.relative(home, folder)),
  );
}

/** True also if there are no files. */
async function holdsOnlyLent(
  sessionId: string,
  files: readonly string[],
  output: SharedOutput,
): Promise<boolean> {
  if (files.length === 0) return true;
  const lent = await output.lentBy({ sessionId });
  for (const file of files) if ((await allBut(file, lent)).length > 0) return false;
  return true;
}

/** The sweep leaves no mark. The SDK's delete does, and so does Claude Desktop's. */
async function wasDeleted(store: Store, transcript: string, sidebar: Sidebar): Promise<boolean> {
  if (sidebar.deleted.has(path.basename(transcript, '.jsonl'))) return true;
  for (const marker of store.twins.flatMap((each) => deletionMarkersOf(each, transcript)))
    if (await exists(marker)) return true;
  const release = parseObject((await textOf(releaseMarkerOf(transcript))) ?? '');
  return textAt(release, 'reason') === 'delete';
}

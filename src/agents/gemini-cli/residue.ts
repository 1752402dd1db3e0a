import path from 'node:path';
import type { Residue, Survivors, TrashedSession } from '../../core/agent';
import { groupBy, memoize, unique, uniqueBy } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { exists, filesIn, readJson } from '../../system/files';
import { listAt } from '../../system/json';
import { wordsIn } from '../../system/lines';
import { walk } from '../../system/trees';
import { readActivity, trashedSources, type Activity } from './activity';
import { addEditCheckpoints, addSavedChats, promptsInHistory } from './checkpoints';
import { addPromptLog, addShellHistory } from './histories';
import type { GeminiSession } from './list';
import { folderOf, tempOf } from './places';
import { findProjects, projectFolders } from './projects';
import { mentionedIn, senderFinder, type Purged, type Site } from './purged';

export async function residueOf(
  machine: Machine,
  stores: readonly string[],
  sessions: readonly TrashedSession[],
  survivors: Survivors<GeminiSession>,
): Promise<Residue[]> {
  const purged: Purged[] = [];
  for (const session of sessions) {
    const sources = trashedSources(session);
    const activity = await readActivity(sources);
    purged.push({ session, sources, activity, residue: { parts: [], remaining: [] } });
  }
  for (const site of await sitesOf(stores, purged, survivors)) {
    await addPromptLog(site);
    await addShellHistory(site);
    await addSavedChats(site);
    await addEditCheckpoints(site);
    await addLooseOutputs(site);
    await addKeptOnPurpose(site);
  }
  await addErrorReports(machine, purged);
  return purged.map(({ residue: { parts, remaining } }) => ({
    parts,
    remaining: uniqueBy(remaining, (place) => place.path),
  }));
}

/** The folders of the sessions' projects as they are now: Gemini may have copied one since the delete. */
async function sitesOf(
  stores: readonly string[],
  purged: readonly Purged[],
  survivors: Survivors<GeminiSession>,
): Promise<Site[]> {
  const trashed = memoize(() => survivors.trashed());
  const sources = purged.flatMap((each) => each.sources.map(({ name }) => ({ name, each })));
  const byFolder = groupBy(sources, ({ name }) => folderOf(name));
  const sites: Site[] = [];
  for (const store of stores) {
    if (![...byFolder.keys()].some((folder) => path.dirname(folder) === tempOf(store))) continue;
    // The folders that held copies of one session are of one project.
    const hashesIn = (folder: string): string[] =>
      (byFolder.get(folder) ?? []).flatMap(({ each }) =>
        each.sources.map(({ name }) => path.basename(folderOf(name))),
      );
    for (const { folders } of await findProjects(store, await projectFolders(store), hashesIn)) {
      const own = unique(folders.flatMap((f) => byFolder.get(f) ?? []).map(({ each }) => each));
      if (own.length === 0) continue;
      const readOthers = memoize(async (): Promise<Activity[]> => {
        const all = [
          ...survivors.live.map(({ copies }) => copies.map(({ file }) => ({ name: file, file }))),
          ...(await trashed(undefined)).map(trashedSources),
        ];
        const activities: Activity[] = [];
        for (const other of all) {
          if (other.some(({ name }) => folders.includes(folderOf(name))))
            activities.push(await readActivity(other));
        }
        return activities;
      });
      const others = (): Promise<Activity[]> => readOthers(undefined);
      for (const folder of folders) sites.push({ folder, purged: own, others });
    }
  }
  return sites;
}

/** Compression and older releases save tool output outside the session's folder, under reused names. */
async function addLooseOutputs({ folder, purged }: Site): Promise<void> {
  const outputs = await filesIn(path.join(folder, 'tool-outputs'));
  const byName = new Map(outputs.map((file) => [path.basename(file), file]));
  const why = 'The session saved tool output here, under a name that others may have used since.';
  for (const { sources, residue } of purged) {
    for (const { file } of sources) {
      for (const name of await wordsIn(file, [...byName.keys()]))
        residue.remaining.push({ path: byName.get(name) as string, why });
    }
  }
}

async function addKeptOnPurpose({ folder, purged }: Site): Promise<void> {
  for await (const { path: note } of walk(path.join(folder, 'memory'))) {
    for (const { residue } of await mentionedIn(note, purged)) {
      const why = 'Project memory, which is never touched, names the session.';
      residue.remaining.push({ path: note, why });
    }
  }
  const shadow = path.resolve(folder, '..', '..', 'history', path.basename(folder));
  if (!(await exists(path.join(shadow, '.git')))) return;
  for (const { activity, residue } of purged) {
    const why = "The project's checkpoint repository may hold the files that the session edited.";
    if (activity.editedFiles) residue.remaining.push({ path: shadow, why });
  }
}

/** When a request fails, Gemini writes the history into the temp folder, with no id. */
async function addErrorReports({ tmpdir }: Machine, purged: readonly Purged[]): Promise<void> {
  const sendersOf = senderFinder(purged);
  for (const file of await filesIn(tmpdir).catch(() => [])) {
    if (!/^gemini-client-error-.*\.json$/.test(path.basename(file))) continue;
    const report = await readJson(file).catch(() => undefined);
    const history = [...listAt(report, 'context'), ...listAt(report, 'context', 'history')];
    for (const { residue } of sendersOf(promptsInHistory(history)))
      residue.remaining.push({ path: file, why: 'This error report holds some of its prompts.' });
  }
}

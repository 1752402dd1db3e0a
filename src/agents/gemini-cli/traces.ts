import path from 'node:path';
import { groupBy, once, unique } from '../../system/collections';
import { entryAt, exists, filesIn, readJson } from '../../system/files';
import { listAt } from '../../system/json';
import { filesBelow } from '../../system/trees';
import { wordsIn } from '../../system/words';
import type { Purge, Store, TraceRule } from '../kit/description';
import { promptLogOf, shellHistoryOf } from '../kit/prompt-log';
import { inSightRules, isThere } from '../kit/side-places';
import { leaveIfMentioned } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import { liveTranscripts, readActions, trashedTranscripts, type Actions } from './actions';
import { editCheckpoints, promptsInHistory, savedChats } from './checkpoints';
import { promptLogEntries, shellHistoryLines } from './histories';
import type { GeminiSession } from './list';
import { chatsOf, folderOf, sidePlacesOf, tempOf } from './places';
import { findProjects } from './projects';
import { senderFinder, type PurgedActions, type PurgedFolder } from './purged';

export function traces(purge: Purge<GeminiSession>): TraceRule[] {
  const readPurged = once(async () => {
    const purged: PurgedActions[] = [];
    for (const session of purge.purged) {
      const transcripts = trashedTranscripts(session);
      purged.push({ ...session, transcripts, actions: await readActions(transcripts) });
    }
    return purged;
  });
  return [
    [
      tempOf(purge.store.folder),
      async () => (await foldersOf(purge, await readPurged())).flatMap(rulesIn),
    ],
    [purge.store.env.tmpdir, async (temp) => [errorReports(temp, purge.store, await readPurged())]],
  ];
}

function rulesIn(where: PurgedFolder): TraceRule[] {
  const { folder, purged } = where;
  const note = leaveIfMentioned(
    purged,
    'Project memory, which is never touched, names the session.',
  );
  const withoutIds = [shellHistoryOf(folder), path.join(folder, 'checkpoints')];
  return [
    ...inSightRules([chatsOf(folder), ...sidePlacesOf(folder), ...withoutIds]),
    [promptLogOf(folder), () => promptLogEntries(where)],
    [shellHistoryOf(folder), () => shellHistoryLines(where)],
    savedChats(where),
    editCheckpoints(where),
    [path.join(folder, 'tool-outputs'), (outputs) => looseOutputs(outputs, purged)],
    [
      path.join(folder, 'memory'),
      async (memory) => {
        for await (const file of filesBelow(memory)) await note(file);
      },
    ],
    [
      path.resolve(folder, '..', '..', 'history', path.basename(folder)),
      async (shadow) => {
        const why =
          "The project's checkpoint repository may hold the files that the session edited.";
        if (!(await exists(path.join(shadow, '.git')))) return;
        for (const session of purged) if (session.actions.editedFiles) session.leave(shadow, why);
      },
    ],
  ];
}

/** The folders of the sessions' projects as they are now: Gemini may have copied one since the delete. */
async function foldersOf(
  purge: Purge<GeminiSession>,
  purged: readonly PurgedActions[],
): Promise<PurgedFolder[]> {
  // Leftovers have no transcript, but a location in their project's folder.
  const copies = purged.flatMap((session) =>
    unique([session.location, ...session.transcripts.map(({ name }) => name)]).map((name) => ({
      name,
      session,
    })),
  );
  const byFolder = groupBy(copies, ({ name }) => folderOf(name));
  const purgedIn = (folder: string): PurgedActions[] =>
    (byFolder.get(folder) ?? []).map(({ session }) => session);
  // The folders that held copies of one session are of one project.
  const hashesIn = (folder: string): string[] =>
    purgedIn(folder).flatMap(({ transcripts }) =>
      transcripts.map(({ name }) => path.basename(folderOf(name))),
    );
  // A folder behind a broken link is no project's, and would be passed over.
  for (const folder of byFolder.keys()) await isThere(folder);
  const projects = await findProjects(purge.store.folder, hashesIn);
  return projects.flatMap(({ folders }) => {
    const own = unique(folders.flatMap(purgedIn));
    const others = once(async () => {
      const all = [
        ...purge.live.map(liveTranscripts),
        ...(await purge.trashed()).map(trashedTranscripts),
      ];
      const read: Actions[] = [];
      for (const other of all) {
        if (other.some(({ name }) => folders.includes(folderOf(name))))
          read.push(await readActions(other));
      }
      return read;
    });
    return own.length > 0 ? folders.map((folder) => ({ folder, purged: own, others })) : [];
  });
}

/** Compression and older releases save tool output outside the session's folder, under reused names. */
async function looseOutputs(outputs: string, purged: readonly PurgedActions[]): Promise<void> {
  const names = (await filesIn(outputs)).map((file) => path.basename(file));
  const why = 'The session saved tool output here, under a name that others may have used since.';
  for (const session of purged) {
    for (const { file } of session.transcripts)
      for (const name of await wordsIn(file, names)) session.leave(path.join(outputs, name), why);
  }
}

/** When a request fails, Gemini writes the history into the temp folder, with no id. */
function errorReports(temp: string, { env }: Store, purged: readonly PurgedActions[]): TraceRule {
  const sendersOf = senderFinder(purged);
  return eachFileIn(temp, /^gemini-client-error-.*\.json$/, async (file) => {
    // Other people's reports lie in the same folder.
    if (env.uid !== undefined && (await entryAt(file))?.uid !== env.uid) return;
    const report = await readJson(file);
    const history = [...listAt(report, 'context'), ...listAt(report, 'context', 'history')];
    for (const session of sendersOf(promptsInHistory(history)))
      session.leave(file, 'This error report holds some of its prompts.');
  });
}

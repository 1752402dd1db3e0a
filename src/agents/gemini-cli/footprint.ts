import path from 'node:path';
import type { Part } from '../../model/part';
import type { Remaining } from '../../model/result';
import { memoize, sum } from '../../system/collections';
import { entriesOf, exists, namesIn } from '../../system/files';
import type { Batch, FootprintFinder, Store } from '../kit/description';
import { ownFile } from '../kit/footprints';
import { promptLogOf, promptLogPart } from '../kit/prompt-log';
import { leftFinder, unseenAmong } from '../kit/side-places';
import type { GeminiSession } from './list';
import { chatsOf, isHashFolder, isInChats, sidePlacesOf, tempOf } from './places';
import { sideFileFinder } from './side-files';

export async function footprints({
  store,
  live,
}: Batch<GeminiSession>): Promise<FootprintFinder<GeminiSession>> {
  const sideFilesOf = sideFileFinder(live);
  const hasPromptLog = memoize((folder: string) => exists(promptLogOf(folder)));
  const leftIn = memoize((folder: string) =>
    leftFinder([chatsOf(folder), ...sidePlacesOf(folder)]),
  );
  const linksOf = await linkFinder(store);
  return async (session) => {
    const { sessionId, project, copies } = session;
    const { files, subagents } = await sideFilesOf(session);
    const [main, ...others] = copies.map(({ file }) => ownFile(file));
    const parts: Part[] = [...others, ...files.map(ownFile)];
    // Only its folder of subagents says which other files are theirs.
    const ofSubagents = files.filter(isInChats);
    const left = [...linksOf(session), ...(await unseenAmong(ofSubagents))];
    for (const folder of project.folders) {
      if (await hasPromptLog(folder)) parts.push(promptLogPart(folder, { sessionId: [sessionId] }));
      left.push(...(await leftIn(folder))([sessionId]));
    }
    const artifacts = files.filter((file) => project.folders.includes(path.dirname(file)));
    const todos = sum(await Promise.all(artifacts.map(countTodos)));
    return { main, parts, subagents, todos, left };
  };
}

/** Builds a function that names the project folders that are links, and may have a session's copies. */
async function linkFinder({ folder }: Store): Promise<(session: GeminiSession) => Remaining[]> {
  const links = (await entriesOf(tempOf(folder)))
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => path.join(tempOf(folder), name));
  const why = 'It may hold a copy of the session, but is a link, and is not followed.';
  return ({ project, copies }) =>
    links
      .filter((link) =>
        isHashFolder(link)
          ? copies.some(({ facts }) => facts.projectHash === path.basename(link))
          : project.folders.every(isHashFolder),
      )
      .map((link) => ({ path: link, why }));
}

async function countTodos(artifacts: string): Promise<number> {
  const names = await namesIn(path.join(artifacts, 'tracker'));
  return names.filter((name) => name.endsWith('.json')).length;
}

import path from 'node:path';
import type { Source } from '../../model/message';
import { filesIn } from '../../system/files';
import { textAside } from '../kit/asides';
import type { Aside } from '../kit/description';
import { oncePerStore } from '../kit/stores';
import { tempFolderOf } from '../kit/temp-files';
import type { CopilotSession } from './list';
import { eventsOf, isSingleFile } from './places';
import { MARKER, outputsInTemp } from './tool-output';

const outputsOf = oncePerStore(outputsInTemp);

/** Its long tool output and its long pastes. Its subagents' events are in its own log. */
export async function* asides(source: Source<CopilotSession>): AsyncGenerator<Aside> {
  const { location, sieve } = source;
  for (const file of await outputsFor(source)) {
    const { messages } = textAside(file, source.locate(file), sieve);
    yield { ids: [path.basename(file)], messages };
  }
  const folder = isSingleFile(location) ? undefined : source.locate(path.join(location, 'files'));
  for (const file of folder === undefined ? [] : await filesIn(folder))
    if (path.basename(file).startsWith('paste-')) yield textAside(file, file, sieve, 'user');
}

async function outputsFor({
  live,
  trashed,
  location,
  trail,
}: Source<CopilotSession>): Promise<string[]> {
  if (!live) return trashed.sharedFiles;
  if (!trail?.start) return (await outputsOf(live.store)).ownedBy(eventsOf(location));
  // A reading from the middle opens only those that its events name, so the rest need not be searched.
  const temp = tempFolderOf(live.store);
  const files = temp === undefined ? [] : await filesIn(temp);
  return files.filter((file) => path.basename(file).includes(MARKER));
}

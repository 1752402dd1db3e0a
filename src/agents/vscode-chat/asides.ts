import path from 'node:path';
import type { Source } from '../../model/message';
import { filesBelow } from '../../system/trees';
import { textAside } from '../kit/asides';
import type { Aside, Store } from '../kit/description';
import { oncePerStore } from '../kit/stores';
import type { Chat } from './list';
import { isToolOutput, readSideFiles } from './side-files';
import { shownIdOf } from './tool-calls';

const sideFilesOf = oncePerStore(({ folder }: Store) => readSideFiles(folder));

/** Copilot's long tool results. Subagents have no files: their steps stand in the response. */
export async function* asides(source: Source<Chat>): AsyncGenerator<Aside> {
  const { sessionId, sieve, live, trashed } = source;
  const paths = live ? (await sideFilesOf(live.store)).of(sessionId) : trashed.ownFiles;
  for (const folder of paths.filter(isToolOutput)) {
    for await (const file of filesBelow(source.locate(folder))) {
      // The files all have the same name, in a folder that is named for the call.
      const ids = [shownIdOf(path.basename(path.dirname(file)))];
      yield { ids, messages: textAside(file, file, sieve).messages };
    }
  }
}

import type { Source } from '../../model/message';
import { unique } from '../../system/collections';
import { isBelow } from '../../system/paths';
import type { Said, Store } from '../kit/description';
import { outputIn, trashedFiles } from '../kit/messages';
import { oncePerStore } from '../kit/stores';
import { spillFinder } from './blobs';
import type { DshSession } from './session';
import { messagesIn } from './messages';
import { dataFoldersOf, sessionsOf, storeOf } from './places';

const spillsOf = oncePerStore(({ env }: Store) => spillFinder(env));

/** Its subagents' logs, and the tool output that was too long for a log. */
export async function* sideMessages(source: Source<DshSession>): AsyncGenerator<Said> {
  const { location, live, trashed, descendants, sieve } = source;
  const store = storeOf(location);
  const files = trashed ? trashedFiles(trashed).filter((each) => each !== location) : [];
  const subagents =
    descendants?.map((each) => each.location) ??
    files.filter((each) => isBelow(sessionsOf(store), each));
  for (const folder of subagents)
    yield* messagesIn(source.locate(folder), { sieve, ownOnly: true });

  if (live) {
    for (const folder of [location, ...subagents])
      files.push(...(await spillsOf(live.store)(folder)));
  }
  for (const each of unique(files)) {
    if (!dataFoldersOf(store).some((folder) => isBelow(folder, each)))
      yield* outputIn(source.locate(each), sieve);
  }
}

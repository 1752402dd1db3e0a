import type { Message, Source } from '../../core/conversation';
import { unique } from '../../system/collections';
import { isBelow } from '../../system/paths';
import { outputIn } from '../messages';
import type { DshSession } from './list';
import { messagesIn } from './messages';
import { attachmentsOf, sessionsOf, storagesOf, storeOf } from './places';

/** Its subagents' logs, and the tool output that was too long for a log. */
export async function* sideMessagesOf(
  source: Source<DshSession>,
  spilledBy: (folder: string) => Promise<string[]>,
): AsyncGenerator<Message> {
  const { location, trashed, descendants, sieve } = source;
  const store = storeOf(location);
  const paths = (trashed?.parts.map((part) => part.path) ?? []).filter((each) => each !== location);
  const subagents =
    descendants?.map((each) => each.location) ??
    paths.filter((each) => isBelow(sessionsOf(store), each));
  for (const folder of subagents)
    yield* messagesIn(source.locate(folder), { sieve, ownOnly: true });

  if (!trashed)
    for (const folder of [location, ...subagents]) paths.push(...(await spilledBy(folder)));
  const inStore = [sessionsOf(store), storagesOf(store), attachmentsOf(store)];
  for (const each of unique(paths)) {
    if (!inStore.some((folder) => isBelow(folder, each)))
      yield* outputIn(source.locate(each), sieve);
  }
}

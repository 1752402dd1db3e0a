import path from 'node:path';
import type { Source } from '../../model/message';
import { unique } from '../../system/collections';
import { textAt, timeAt } from '../../system/json';
import { isBelow } from '../../system/paths';
import { textAsidesIn } from '../kit/asides';
import type { Aside, Store } from '../kit/description';
import { trashedFiles } from '../kit/messages';
import { oncePerStore } from '../kit/stores';
import { spillFinder } from './blobs';
import { textOf } from './content';
import { eventsIn } from './events';
import { messagesIn } from './messages';
import { dataFoldersOf, idOfName, sessionsOf, storeOf } from './places';
import type { DshSession } from './session';
import { taskNamer } from './tasks';

const spillsOf = oncePerStore(({ env }: Store) => spillFinder(env));

/** How a subagent began. */
interface Origin {
  folder: string;
  createdAt: number;
  parentId?: string;
  prompt?: string;
}

/** Its subagents' logs, and the tool output that was too long for a log. */
export async function* asides(source: Source<DshSession>): AsyncGenerator<Aside> {
  const { location, live, trashed, descendants, sieve } = source;
  const store = storeOf(location);
  const files = trashed ? trashedFiles(trashed).filter((each) => each !== location) : [];
  const subagents =
    descendants?.map((each) => each.location) ??
    files.filter((each) => isBelow(sessionsOf(store), each));
  yield* subagentsIn(source, subagents);

  if (live) {
    for (const folder of [location, ...subagents])
      files.push(...(await spillsOf(live.store)(folder)));
  }
  for (const each of unique(files).sort()) {
    if (!dataFoldersOf(store).some((folder) => isBelow(folder, each)))
      yield* textAsidesIn(each, source.locate(each), sieve);
  }
}

async function* subagentsIn(source: Source, folders: readonly string[]): AsyncGenerator<Aside> {
  const origins: Origin[] = [];
  for (const folder of [...folders].sort()) origins.push(await originOf(source, folder));
  const nameTask = taskNamer();
  for (const { folder, parentId, prompt } of origins.sort((a, b) => a.createdAt - b.createdAt)) {
    const subagent = idOfName(path.basename(folder));
    yield {
      subagent,
      ids: prompt ? [subagent, nameTask(parentId, prompt)] : [subagent],
      names: [subagent],
      messages: () => messagesIn(source, folder),
    };
  }
}

async function originOf(source: Source, folder: string): Promise<Origin> {
  const origin: Origin = { folder, createdAt: 0 };
  if (source.sieve) return origin;
  // Damage is marked when the subagent is read, in its place.
  for await (const event of eventsIn({ ...source, trail: undefined }, folder, { ownOnly: true })) {
    if (event.type === 'session') {
      origin.createdAt = timeAt(event, 'createdAt') ?? 0;
      origin.parentId = textAt(event, 'parentSession');
    }
    if (event.type === 'user/message' && textAt(event, 'data', 'source', 'kind') === 'user')
      return { ...origin, prompt: textOf(event.data) };
  }
  return origin;
}

import type { Message, Source } from '../../model/message';
import { timeAt, type JsonObject } from '../../system/json';
import { siftText, type Sieve } from '../../system/sift';
import type { Store } from '../kit/description';
import { outputIn } from '../kit/messages';
import { oncePerStore } from '../kit/stores';
import { promptOf } from './chat-file';
import type { Chat } from './list';
import { isChatFile } from './places';
import { readRequests } from './replay';
import { responseTo } from './response';
import { isToolOutput, readSideFiles } from './side-files';

const sideFilesOf = oncePerStore(({ folder }: Store) => readSideFiles(folder));

export async function* messages(source: Source): AsyncGenerator<Message> {
  const { location, sieve } = source;
  for (const request of await requestsIn(source.locate(location), sieve)) yield* turnOf(request);
}

/** The turns that only an older copy has, and long tool output. Copilot's transcript only repeats the chat. */
export async function* sideMessages(source: Source<Chat>): AsyncGenerator<Message> {
  const { sessionId, location, sieve, live, trashed } = source;
  const paths = live
    ? [...live.files, ...(await sideFilesOf(live.store)).of(sessionId)]
    : trashed.ownFiles;
  const copies = paths.filter((file) => isChatFile(file) && file !== location);
  const known = new Set<unknown>();
  for (const file of copies.length > 0 ? [location, ...copies] : []) {
    for (const request of await requestsIn(source.locate(file), sieve)) {
      const key = request.requestId ?? promptOf(request);
      if (file !== location && !known.has(key)) yield* turnOf(request);
      known.add(key);
    }
  }
  for (const folder of paths.filter(isToolOutput)) yield* outputIn(source.locate(folder), sieve);
}

/** Any line may change an earlier one, so the sieve can reject only the whole log. */
async function requestsIn(file: string | undefined, sieve?: Sieve): Promise<JsonObject[]> {
  if (file === undefined) return [];
  if (!sieve) return readRequests(file);
  const stretches = siftText(file, sieve);
  const { done: rejected } = await stretches.next();
  await stretches.return(undefined);
  return rejected ? [] : readRequests(file);
}

function turnOf(request: JsonObject): Message[] {
  const at = timeAt(request, 'timestamp');
  return [{ role: 'user', text: promptOf(request) ?? '', at }, ...responseTo(request)];
}

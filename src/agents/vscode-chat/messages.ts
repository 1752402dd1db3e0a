import type { Source } from '../../model/message';
import { entryAt } from '../../system/files';
import { LONGEST_SCAN } from '../../system/lines';
import type { Said } from '../kit/description';
import { anyPasses } from '../kit/document';
import { note } from '../kit/messages';
import { promptOf } from './chat-file';
import type { Chat } from './list';
import { isChatFile } from './places';
import { readTurns, type Turn } from './replay';
import { askedIn } from './request';
import { responseTo } from './response';

/** The newest copy, then the turns that only older ones have. Copilot's transcript only repeats them. */
export async function* messages(source: Source<Chat>): AsyncGenerator<Said> {
  const { location, sieve, trail, live, trashed } = source;
  const older = (live?.files ?? trashed?.ownFiles ?? []).filter(
    (file) => isChatFile(file) && file !== location,
  );
  const files = [location, ...older].flatMap((file) => source.locate(file) ?? []);
  // Any line may change an earlier one, so the sieve can reject only the whole chat.
  if (sieve && !(await anyPasses(files, sieve))) return;
  const known = new Set<unknown>();
  for (const file of files) {
    const turns = (await readTurns(file)).filter((turn) => !known.has(keyOf(turn)));
    if (file !== files[0] && turns.length > 0) yield note('[Only in an older copy of the chat:]');
    for (const turn of turns) {
      known.add(keyOf(turn));
      if (turn.is === 'queued') yield note('[Queued, and not yet sent:]');
      if (turn.is !== 'damaged') {
        for (const said of [...askedIn(turn.request), ...responseTo(turn.request)])
          yield turn.is === 'undone' ? { ...said, undone: true } : said;
      } else if (trail) trail.damaged++;
    }
    if (((await entryAt(file))?.size ?? 0) > LONGEST_SCAN)
      yield note('[Left out: the rest of the log, which is too large to replay.]');
  }
}

function keyOf(turn: Turn): unknown {
  return turn.request?.requestId ?? promptOf(turn.request) ?? turn;
}

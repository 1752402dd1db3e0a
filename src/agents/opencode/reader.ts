import type { Source } from '../../model/message';
import { textAt, valueAt } from '../../system/json';
import type { Sieve } from '../../system/sift';
import type { Said } from '../kit/description';
import { historyOf } from './histories';
import type { MessagePart } from './message-rows';
import { messagesOfPart } from './messages';
import { partsWithReverted } from './reverts';
import type { OpenCodeSession } from './session';

/** In records whose text is not in their bytes: an attachment in base64, or a command without its `!`. */
const UNSIFTABLE = ['"mime":"text/', '"mime":"application/x-directory"', '"shellID"', '"title":""'];

/** The conversation of the source's session, or of one of its subagents. */
export async function* messages(
  source: Source<OpenCodeSession>,
  sessionId = source.sessionId,
): AsyncGenerator<Said> {
  const { sieve, trail } = source;
  const wider: Sieve | undefined =
    sieve && ((bytes) => sieve(bytes) || UNSIFTABLE.some((marker) => bytes.includes(marker)));
  const history = await historyOf(source, sessionId);
  for await (const each of withoutRepeats(partsWithReverted(history, wider))) {
    if (each.part !== undefined) yield* messagesOfPart(each, history.database);
    else if (trail) trail.damaged++;
  }
}

/**
 * When a prompt overflows the context, 1.x compacts and then writes that prompt again. OpenCode 2
 * may give the error that ended a reply again as the turn's.
 */
async function* withoutRepeats(parts: AsyncIterable<MessagePart>): AsyncGenerator<MessagePart> {
  let prompt: { messageId?: unknown; texts: string[] } = { texts: [] };
  let [overflowed, repeated]: string[][] = [];
  let lastError: string | undefined;
  for await (const each of parts) {
    const { role, messageId, part } = each;
    const [type, text] = [textAt(part, 'type'), textAt(part, 'text') ?? textAt(part, 'url') ?? ''];
    const isSameError = type === 'error' && text === lastError;
    lastError = type === 'error' ? text : undefined;
    if (type === 'compaction' && valueAt(part, 'overflow') === true) overflowed = prompt.texts;
    else if (type === 'error') overflowed = undefined;
    else if (role === 'user') {
      if (messageId !== prompt.messageId)
        [prompt, repeated, overflowed] = [{ messageId, texts: [] }, overflowed, undefined];
      prompt.texts.push(text);
      if (text && repeated?.includes(text)) continue;
    }
    if (!isSameError) yield each;
  }
}

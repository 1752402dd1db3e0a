import type { Message } from '../../model/message';
import type { Session } from '../../model/result';
import { locateOne, type SessionRef } from '../catalog/select';
import type { Context } from '../context';
import { messagesOf } from './messages';

const PAGE_MESSAGES = 100;
const PAGE_CHARACTERS = 1_000_000;
/** Rendering more of one message would stall a window. An export has all of it. */
const LONGEST_MESSAGE = 100_000;

export interface ReadRequest {
  ref: SessionRef;
  /** How many messages to pass over. */
  offset?: number;
}

export interface ConversationPage {
  session: Session;
  /** `omitted` counts the characters that were cut from its end. */
  messages: (Message & { omitted?: number })[];
  nextOffset?: number;
}

/** Each page reads from the start, so that no file or database stays open while a person reads. */
export async function readPage(
  context: Context,
  { ref, offset = 0 }: ReadRequest,
): Promise<ConversationPage> {
  const { entry } = await locateOne(context, ref, { orLeftovers: true });
  const page: ConversationPage = { session: entry.session, messages: [] };
  let [index, characters] = [0, 0];
  for await (const message of messagesOf(context, entry)) {
    if (index++ < offset) continue;
    if (page.messages.length === PAGE_MESSAGES || characters > PAGE_CHARACTERS)
      return { ...page, nextOffset: index - 1 };
    const text = message.text.slice(0, LONGEST_MESSAGE);
    const omitted = message.text.length - text.length;
    page.messages.push({ ...message, text, ...(omitted > 0 && { omitted }) });
    characters += text.length;
  }
  return page;
}

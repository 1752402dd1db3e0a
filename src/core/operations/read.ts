import { readCatalog, type Catalog } from '../catalog';
import type { Entry } from '../entry';
import type { Context } from '../context';
import type { Message } from '../conversation';
import type { Session } from '../results';
import { assertKnownAgent, resolveOne, type SessionRef } from '../select';
import { messagesOf } from '../sources';

const PAGE_MESSAGES = 100;
const PAGE_CHARACTERS = 1_000_000;
/** Rendering more of one message would stall a window. An export has all of it. */
const LONGEST_MESSAGE = 100_000;

export interface ReadRequest {
  ref: SessionRef;
  /** How many messages to pass over. */
  offset?: number;
}

export interface Page {
  session: Session;
  /** `omitted` counts the characters that were cut from its end. */
  messages: (Message & { omitted?: number })[];
  nextOffset?: number;
}

/** The session that a reference means, listing only the stores that it can be in. */
export async function locateOne(
  context: Context,
  ref: SessionRef,
): Promise<{ catalog: Catalog; entry: Entry }> {
  assertKnownAgent(context, ref);
  const catalog = await readCatalog(context, ref.agent === undefined ? undefined : [ref.agent]);
  return { catalog, entry: resolveOne(catalog, ref) };
}

/** Each page reads from the start, so that no file or database stays open while a person reads. */
export async function readPage(context: Context, { ref, offset = 0 }: ReadRequest): Promise<Page> {
  const { entry } = await locateOne(context, ref);
  const page: Page = { session: entry.session, messages: [] };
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

import type { Address, Addressed, Conversation, Message } from '../../model/message';
import type { Session } from '../../model/result';
import { TextSearch } from '../../system/text-search';
import type { SessionRef } from '../catalog/select';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { browse } from './messages';
import { END, START, stretchBefore, stretchFrom, type Stretch } from './paging';

/** Rendering more of one message at once would stall a window. */
export const LONGEST_MESSAGE = 100_000;
const PAGE = { messages: 2000, unfolded: 100, characters: 1_000_000, longest: LONGEST_MESSAGE };
/** The shares of a page that come before and after the place that was asked for. */
const RUN_UP = { ...PAGE, messages: 200, unfolded: 10, characters: 200_000 };
const RUN_ON = { ...PAGE, messages: 1800, unfolded: 90, characters: 800_000 };
const BEFORE_A_MATCH = 1000;

export type Place = 'start' | 'end' | { from: Address } | { before: Address } | { around: Address };

export interface ReadRequest {
  ref: SessionRef;
  /** The start by default. */
  place?: Place;
  /** Of a message that is cut, the part with this text is given. */
  wanted?: string;
}

/** A message as plain data. */
export type PlainMessage = Omit<Message, 'images'> & { images?: { mediaType: string }[] };

export interface PageMessage extends PlainMessage {
  address: Address;
  /** The characters that were cut from its start, and from its end. */
  omittedBefore?: number;
  omitted?: number;
}

export interface ConversationPage extends Omit<Stretch, 'messages'> {
  session: Session;
  messages: PageMessage[];
}

/** Each page reads anew, so that no file or database stays open while a person reads. */
export async function readPage(
  context: Context,
  { ref, place = 'start', wanted }: ReadRequest,
  { signal }: Controls,
): Promise<ConversationPage> {
  const { entry, conversation } = await browse(context, ref, signal);
  const stretch = await stretchAt(conversation, place);
  const search = wanted ? new TextSearch(wanted) : undefined;
  const messages = stretch.messages.map((message) => cut(message, search));
  return { ...stretch, session: entry.session, messages };
}

async function stretchAt(conversation: Conversation, place: Place): Promise<Stretch> {
  if (place === 'start') return stretchFrom(conversation, START, PAGE);
  if (place === 'end') return stretchBefore(conversation, END, PAGE);
  if ('from' in place) return stretchFrom(conversation, place.from, PAGE);
  if ('before' in place) return stretchBefore(conversation, place.before, PAGE);
  const { messages, hasEarlier } = await stretchBefore(conversation, place.around, RUN_UP);
  const rest = await stretchFrom(conversation, place.around, RUN_ON);
  return { messages: [...messages, ...rest.messages], hasEarlier, next: rest.next };
}

export function plainMessageOf({ images, ...addressed }: Addressed): PlainMessage {
  const message: PlainMessage & { address?: Address } = addressed;
  delete message.address;
  return images ? { ...message, images: images.map(({ mediaType }) => ({ mediaType })) } : message;
}

function cut(message: Addressed, search?: TextSearch): PageMessage {
  const { text, address } = message;
  if (text.length <= LONGEST_MESSAGE) return { ...plainMessageOf(message), address };
  const [match] = search?.spansIn(text) ?? [];
  const start = match && match.end > LONGEST_MESSAGE ? match.start - BEFORE_A_MATCH : 0;
  const omitted = text.length - start - LONGEST_MESSAGE;
  return {
    ...plainMessageOf(message),
    address,
    text: text.slice(start, start + LONGEST_MESSAGE),
    ...(start > 0 && { omittedBefore: start }),
    ...(omitted > 0 && { omitted }),
  };
}

import { compare, type Address, type Message } from '../../model/message';
import type { SessionRef } from '../catalog/select';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { browse } from './messages';
import { stretchFrom } from './paging';
import { LONGEST_MESSAGE } from './read';

// What a page leaves out of a message, until it is asked for.

interface MessageRequest {
  ref: SessionRef;
  address: Address;
}

export interface ImageRequest extends MessageRequest {
  /** Among the images of that message. */
  index: number;
}

export interface Image {
  mediaType: string;
  /** Base64. */
  data: string;
}

export interface ExcerptRequest extends MessageRequest {
  start: number;
  end: number;
}

export async function readImage(
  context: Context,
  request: ImageRequest,
  controls: Controls,
): Promise<Image> {
  const image = (await messageAt(context, request, controls)).images?.[request.index];
  if (!image) throw new Error('The session no longer has this image.');
  return { mediaType: image.mediaType, data: await image.read() };
}

/** As much of those characters as a page would hold. */
export async function readExcerpt(
  context: Context,
  request: ExcerptRequest,
  controls: Controls,
): Promise<string> {
  const { text } = await messageAt(context, request, controls);
  return text.slice(request.start, Math.min(request.end, request.start + LONGEST_MESSAGE));
}

async function messageAt(
  context: Context,
  { ref, address }: MessageRequest,
  { signal }: Controls,
): Promise<Message> {
  const { conversation } = await browse(context, ref, signal);
  const [message] = (await stretchFrom(conversation, address, { messages: 1 })).messages;
  if (message && compare(message.address, address) === 0) return message;
  throw new Error('The session no longer has this message.');
}

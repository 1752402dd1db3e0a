import type { Address } from '../../model/message';
import { locateOne, type SessionRef } from '../catalog/select';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { conversationOf } from './messages';
import { compare, stretchFrom } from './paging';

export interface ImageRequest {
  ref: SessionRef;
  address: Address;
  /** Among the images of that message. */
  index: number;
}

export interface Image {
  mediaType: string;
  /** Base64. */
  data: string;
}

export async function readImage(
  context: Context,
  { ref, address, index }: ImageRequest,
  { signal }: Controls,
): Promise<Image> {
  const { entry } = await locateOne(context, ref, { orLeftovers: true });
  const conversation = await conversationOf(context, entry, { signal, isBrowsed: true });
  const [message] = (await stretchFrom(conversation, address, { messages: 1 })).messages;
  const image = message && compare(message.address, address) === 0 && message.images?.[index];
  if (!image) throw new Error('The session no longer has this image.');
  return { mediaType: image.mediaType, data: await image.read() };
}

import type { Address } from '../../model/message';
import { TextSearch } from '../../system/text-search';
import type { SessionRef } from '../catalog/select';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { RegistryError } from '../outcomes';
import { browse, digestOf, everyMessage } from './messages';

const MOST_FINDS = 10_000;
const LONGEST_QUERY = 1000;

export interface FindRequest {
  ref: SessionRef;
  text: string;
}

export interface Finds {
  /** In the order of the conversation. `digest` is as in a search's snippets. */
  messages: { address: Address; digest: string }[];
  /** Later messages have the text too. */
  hasMore: boolean;
}

export function searchFor(text: string): TextSearch {
  if (text.trim() !== '' && text.length <= LONGEST_QUERY) return new TextSearch(text);
  const message = `Give a text to search for, of up to ${LONGEST_QUERY} characters.`;
  throw new RegistryError('registry/bad-request', message);
}

export async function findInSession(
  context: Context,
  { ref, text }: FindRequest,
  { signal }: Controls,
): Promise<Finds> {
  const search = searchFor(text);
  const { conversation } = await browse(context, ref, signal);
  const messages: Finds['messages'] = [];
  for await (const message of everyMessage(conversation)) {
    if (search.spansIn(message.text).next().done) continue;
    if (messages.length === MOST_FINDS) return { messages, hasMore: true };
    messages.push({ address: message.address, digest: digestOf(message) });
  }
  return { messages, hasMore: false };
}

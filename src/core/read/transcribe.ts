import type { Addressed } from '../../model/message';
import { uniqueBy } from '../../system/collections';
import type { Entry } from '../catalog/entry';
import { locateOne, type SessionRef } from '../catalog/select';
import type { Context } from '../context';
import { asJson, asPlainJson, asText, type Renderer } from './formats';
import { conversationOf, everyMessage } from './messages';
import { END, stretchBefore } from './paging';

export type Format = 'markdown' | 'json' | 'text' | 'plain-json';

export interface TranscriptRequest {
  refs: SessionRef[];
  format: Format;
  /** Only this many messages, up to the last turn. */
  last?: number;
}

export async function* transcribe(
  context: Context,
  { refs, ...options }: TranscriptRequest,
): AsyncGenerator<string> {
  yield* documentOf(context, await locateAll(context, refs), options);
}

export async function locateAll(context: Context, refs: readonly SessionRef[]): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const ref of refs)
    entries.push((await locateOne(context, ref, { orLeftovers: true })).entry);
  return uniqueBy(entries, ({ session }) => `${session.sessionId} ${session.location}`);
}

/** One text with all of these sessions, uncut and streamed. */
export async function* documentOf(
  context: Context,
  entries: readonly Entry[],
  { format, last, signal }: Omit<TranscriptRequest, 'refs'> & { signal?: AbortSignal },
): AsyncGenerator<string> {
  const render = await rendererOf(format);
  const isList = format === 'json' && entries.length > 1;
  if (isList) yield '{"sessions": [\n';
  for (const entry of entries) {
    if (entry !== entries[0]) yield isList ? ',\n' : '\n';
    yield* render(entry.session, messagesOf(context, entry, last, signal));
  }
  if (isList) yield ']}\n';
}

async function rendererOf(format: Format): Promise<Renderer> {
  if (format === 'markdown') return (await import('./markdown')).asMarkdown;
  return { json: asJson, 'plain-json': asPlainJson, text: asText }[format];
}

async function* messagesOf(
  context: Context,
  entry: Entry,
  last?: number,
  signal?: AbortSignal,
): AsyncGenerator<Addressed> {
  const conversation = await conversationOf(context, entry, { signal });
  if (last === undefined) yield* everyMessage(conversation);
  else yield* (await stretchBefore(conversation, END, { messages: last })).messages;
}

import type { Message, Source } from '../../model/message';
import { textAt } from '../../system/json';
import type { SessionIn, Store } from '../kit/description';
import { outputIn } from '../kit/messages';
import { oncePerStore } from '../kit/stores';
import { TempFiles, type TempFileKind } from '../kit/temp-files';
import { textOf } from './messages';

const OWN_NAME = /[\\/]pi-[a-z]+-(?:[0-9a-f]{16}|[0-9a-f-]{36})(?:\.\w+)?$/;
/** The paths in a message's text that are the session's own, by the message's role. */
const IN_TEXT = {
  user: /(?<!\S)\S*[\\/]pi-clipboard-[0-9a-f-]{36}\.\w+/g,
  toolResult: /(?<=saved to ).{0,4096}?[\\/]pi-(?:mcp|codemode)-[0-9a-f]{16}(?:\.\w+)?/g,
};

const KIND: TempFileKind = {
  marker: 'pi-',
  // A path that a tool has merely printed, as in a folder's listing, may be another session's.
  namedBy({ message }) {
    const output =
      textAt(message, 'details', 'fullOutputPath') ?? textAt(message, 'fullOutputPath');
    const role = textAt(message, 'role');
    const inText =
      role === 'user' || role === 'toolResult' ? textOf(message).match(IN_TEXT[role]) : [];
    return [output ?? '', ...(inText ?? [])].filter((file) => OWN_NAME.test(file));
  },
};

/** Long tool output, files that tools have returned, and pasted images. Pi never removes them. */
export function tempFilesOf(store: Store): Promise<TempFiles> {
  return TempFiles.find(store, KIND);
}

const tempFilesForReading = oncePerStore(tempFilesOf);

export async function* sideMessages(source: Source<SessionIn>): AsyncGenerator<Message> {
  const { live, trashed, location } = source;
  const files = trashed?.sharedFiles ?? [];
  const own = live ? await (await tempFilesForReading(live.store)).ownedBy(location) : files;
  for (const file of own.filter((each) => /\.(?:log|txt)$/.test(each)))
    yield* outputIn(source.locate(file), source.sieve);
}

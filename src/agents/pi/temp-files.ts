import path from 'node:path';
import { textAt, type JsonObject } from '../../system/json';
import type { Store } from '../kit/description';
import { TempFiles, type TempFileKind } from '../kit/temp-files';
import { textOf } from './record';

export const OWN_NAME = /[\\/]pi-[a-z]+-(?:[0-9a-f]{16}|[0-9a-f-]{36})(?:\.\w+)?$/;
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

/** The names of the temp files that a record gives as the session's own. */
export function tempNamesIn(record: JsonObject): string[] {
  return KIND.namedBy(record).map((file) => path.basename(file));
}

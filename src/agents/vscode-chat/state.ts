import type { Part } from '../../model/part';
import type { Remaining } from '../../model/result';
import { unique } from '../../system/collections';
import { sha256 } from '../../system/files';
import { isObject, listAt, objectAt, parseJson, textAt, timeAt, valueAt } from '../../system/json';
import { known } from '../../system/look';
import { Database, failedAs } from '../../system/sqlite/database';
import { entriesInState, stateText } from '../kit/editors/state';
import { unseenAmong } from '../kit/side-places';
import { resourceOf } from './resource';

const INDEX = 'chat.ChatSessionStore.index';
const INDEX_VERSION = 1;
/** The index of 1.114 keeps this many chats. Later ones keep more. */
const FEWEST_KEPT = 50;
const EMBEDDED = 'interactive.sessions';
const INPUT_HISTORY = 'memento/interactive-session';
const PANEL = 'memento/interactive-session-view-copilot';
/** An open workspace may not have written its lists yet, so these are named whether seen or not. */
const USUAL_HISTORIES = ['copilot', 'editor', 'terminal', 'notebook'];

/** One list of the input history, with the digests of its prompts. */
export interface History {
  name: string;
  typed: Set<string>;
}

class UnknownSchema extends Error {}

/** A chat's records in a state database. */
export function recordParts(file: string, sessionId: string): Part[] {
  const resource = resourceOf(sessionId);
  return [
    entriesInState(file, INDEX, ['entries'], { $key: [sessionId] }),
    entriesInState(file, 'agentSessions.model.cache', [], { resource: [resource] }),
    entriesInState(file, 'agentSessions.state.cache', [], { resource: [resource] }),
    entriesInState(file, 'memento/chat-todo-list', [], { $key: [sessionId, resource] }),
    entriesInState(file, 'memento/chat-artifacts', [], { $key: [sessionId, resource] }),
  ];
}

/** The input history and the panel's draft, which can only be matched by their text's digest. */
export function inputParts(file: string, histories: readonly History[], digests: string[]): Part[] {
  if (digests.length === 0) return [];
  const holding = histories
    .filter(({ typed }) => digests.some((digest) => typed.has(digest)))
    .map(({ name }) => name);
  return [
    ...unique([...USUAL_HISTORIES, ...holding]).map((name) =>
      entriesInState(file, INPUT_HISTORY, ['history', name], { '#inputText': digests }),
    ),
    // The shape of older releases, which is never written anew.
    ...holding.map((name) =>
      entriesInState(file, INPUT_HISTORY, ['history', name], { '#text': digests }),
    ),
    entriesInState(file, PANEL, [], { '#$value': digests, $key: ['inputText', 'inputValue'] }),
  ];
}

/** The lists in the input history, or `damaged` for a file that SQLite rejects, or of another schema. */
export function historiesIn(file: string): History[] | 'damaged' {
  try {
    const lists = valueAt(parseJson(readText(file, INPUT_HISTORY) ?? ''), 'history');
    const digestOf = (entry: unknown): string =>
      sha256(textAt(entry, 'inputText') ?? textAt(entry, 'text') ?? '');
    return keysOf(lists).map((name) => ({
      name,
      typed: new Set(listAt(lists, name).map(digestOf)),
    }));
  } catch (error) {
    if (error instanceof UnknownSchema || failedAs('damaged', error)) return 'damaged';
    throw error;
  }
}

/** The chats that VS Code's own history shows, by id. Throws if that is not understood. */
export function indexEntries(file: string): Map<string, { title?: string; time?: number }> {
  const index = readSoundValue(file, INDEX);
  const all = valueAt(index, 'entries');
  if (index !== undefined && (valueAt(index, 'version') !== INDEX_VERSION || !isObject(all)))
    throw new Error('its index of chats is not in a form that is known');
  return new Map(
    keysOf(all).map((id) => [
      id,
      { title: textAt(all, id, 'title'), time: timeAt(all, id, 'lastMessageDate') },
    ]),
  );
}

/** Whether VS Code keeps an index here, from which it has had no need to drop a chat. */
export function hasUntrimmedIndex(file: string): boolean {
  return readSoundValue(file, INDEX) !== undefined && indexEntries(file).size < FEWEST_KEPT;
}

/** Names a state file from which a chat's records cannot all be taken. */
export async function recordsOutOfReach(file: string): Promise<Remaining[]> {
  if ((await known(() => indexEntries(file))).is === 'yes') return unseenAmong([file]);
  return [
    { path: file, why: 'It is damaged or not understood, and may hold the title and prompts.' },
  ];
}

/** Early releases kept whole chats in the state. They get files when their workspace next opens. */
export function embeddedIds(file: string): string[] {
  return listAt(readSoundValue(file, EMBEDDED)).flatMap((chat) => textAt(chat, 'sessionId') ?? []);
}

function keysOf(value: unknown): string[] {
  return Object.keys(objectAt(value));
}

/** `undefined` only if there is no such key. */
function readSoundValue(file: string, key: string): unknown {
  const text = readText(file, key);
  const value = text === undefined ? undefined : parseJson(text);
  if (text !== undefined && value === undefined) throw new Error(`its ${key} is not valid JSON`);
  return value;
}

function readText(file: string, key: string): string | undefined {
  using database = Database.open(file);
  if (!database) return undefined;
  if (!database.has('ItemTable', 'key', 'value'))
    throw new UnknownSchema('its schema is not known');
  return stateText(database, key);
}

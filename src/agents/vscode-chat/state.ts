import path from 'node:path';
import type { Part, PartOf, Selector } from '../../model/part';
import { unique } from '../../system/collections';
import { sha256 } from '../../system/files';
import { isObject, listAt, parseJson, textAt, timeAt, valueAt } from '../../system/json';
import { Database, failedAs } from '../../system/sqlite/database';
import { resourceOf } from './resource';

const INDEX = 'chat.ChatSessionStore.index';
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

export const stateOf = (scope: string): string => path.join(scope, 'state.vscdb');
export const backupOf = (scope: string): string => `${stateOf(scope)}.backup`;

export function isStateFile(file: string): boolean {
  return /^state\.vscdb(\.backup)?$/.test(path.basename(file));
}

function entries(file: string, key: string, at: string[], where: Selector): PartOf<'entries'> {
  const cell = { table: 'ItemTable', column: 'value', keyColumn: 'key', key };
  return { kind: 'entries', path: file, cell, at, where };
}

/** A chat's records in a state database. */
export function recordParts(file: string, sessionId: string): Part[] {
  const resource = resourceOf(sessionId);
  return [
    entries(file, INDEX, ['entries'], { $key: [sessionId] }),
    entries(file, 'agentSessions.model.cache', [], { resource: [resource] }),
    entries(file, 'agentSessions.state.cache', [], { resource: [resource] }),
    entries(file, 'memento/chat-todo-list', [], { $key: [sessionId, resource] }),
    entries(file, 'memento/chat-artifacts', [], { $key: [sessionId, resource] }),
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
      entries(file, INPUT_HISTORY, ['history', name], { '#inputText': digests }),
    ),
    // The shape of older releases, which is never written anew.
    ...holding.map((name) => entries(file, INPUT_HISTORY, ['history', name], { '#text': digests })),
    entries(file, PANEL, [], { '#$value': digests, $key: ['inputText', 'inputValue'] }),
  ];
}

/** The lists in the input history, or `damaged` for a file that SQLite rejects. */
export function historiesIn(file: string): History[] | 'damaged' {
  try {
    const lists = valueAt(readValue(file, INPUT_HISTORY), 'history');
    const digestOf = (entry: unknown): string =>
      sha256(textAt(entry, 'inputText') ?? textAt(entry, 'text') ?? '');
    return keysOf(lists).map((name) => ({
      name,
      typed: new Set(listAt(lists, name).map(digestOf)),
    }));
  } catch (error) {
    if (failedAs('damaged', error)) return 'damaged';
    throw error;
  }
}

/** The chats that VS Code's own history shows, by id. */
export function indexEntries(file: string): Map<string, { title?: string; time?: number }> {
  const all = valueAt(readValue(file, INDEX), 'entries');
  return new Map(
    keysOf(all).map((id) => [
      id,
      { title: textAt(all, id, 'title'), time: timeAt(all, id, 'lastMessageDate') },
    ]),
  );
}

/** Early releases kept whole chats in the state. They get files when their workspace next opens. */
export function embeddedIds(file: string): string[] {
  return listAt(readValue(file, EMBEDDED)).flatMap((chat) => textAt(chat, 'sessionId') ?? []);
}

function keysOf(value: unknown): string[] {
  return isObject(value) ? Object.keys(value) : [];
}

function readValue(file: string, key: string): unknown {
  using database = Database.open(file);
  if (!database?.has('ItemTable', 'key', 'value')) return undefined;
  const sql = 'SELECT CAST(value AS TEXT) AS text FROM ItemTable WHERE key = ?';
  return parseJson(String(database.all(sql, key)[0]?.text));
}

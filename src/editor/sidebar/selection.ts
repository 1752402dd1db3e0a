import * as vscode from 'vscode';
import type { Session } from '../../model/result';
import { unique } from '../../system/collections';
import { isObject } from '../../system/json';
import { pickSessions, type Wanted } from '../pickers';
import type { Services } from '../services';
import { isGroup, isSession, type Node } from './groups';

/** What a key binding passes, since VS Code gives it no row. */
interface KeyPress {
  view: 'sessions' | 'trash';
  multiple: boolean;
}

function isKeyPress(value: unknown): value is KeyPress {
  return isObject(value) && (value.view === 'sessions' || value.view === 'trash');
}

function isNode(value: unknown): value is Node {
  return isObject(value) && ('sessions' in value || 'sessionId' in value);
}

const SELECTION_ECHO_MS = 500;
let selectedAt = -Infinity;

/** Selecting a row for a key press counts as a click on it, which must not open it. */
export function isSelectingForKey(): boolean {
  return performance.now() - selectedAt < SELECTION_ECHO_MS;
}

/** The rows that a command was invoked on, or `undefined` when it came from the palette. */
export async function invokedRows(
  { views }: Services,
  [clicked, selected]: unknown[],
): Promise<readonly Node[] | undefined> {
  if (isKeyPress(clicked)) {
    // Arrow keys move the focus and leave the selection behind, on a row the person no longer means.
    if (!clicked.multiple) {
      selectedAt = performance.now();
      await vscode.commands.executeCommand('list.selectAndPreserveFocus');
    }
    return views[clicked.view].selection;
  }
  if (!isNode(clicked)) return undefined;
  return Array.isArray(selected) && selected.includes(clicked)
    ? selected.filter(isNode)
    : [clicked];
}

export function sessionsIn(rows: readonly Node[]): Session[] {
  return unique(rows.flatMap((row) => (isGroup(row) ? row.sessions : isSession(row) ? row : [])));
}

/** `isGroup`: a key was pressed on a row such as a project's, which names no session by itself. */
export async function chosenSessions(
  services: Services,
  args: unknown[],
  wanted: Wanted,
): Promise<{ sessions: Session[]; isGroup: boolean }> {
  const rows = await invokedRows(services, args);
  if (!rows) return { sessions: await pickSessions(services, wanted), isGroup: false };
  // Search results mix live and trashed sessions.
  const sessions = sessionsIn(rows).filter(
    ({ state }) => wanted.state === 'all' || state === wanted.state,
  );
  return { sessions, isGroup: rows.some(isGroup) };
}

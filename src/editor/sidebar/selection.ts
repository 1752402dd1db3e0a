import * as vscode from 'vscode';
import type { Session } from '../../model/result';
import { uniqueBy } from '../../system/collections';
import { isObject } from '../../system/json';
import { pickSessions, type Wanted } from '../pickers';
import type { Services } from '../services';
import { isGroup, isSession, type Node } from './groups';
import { rowId } from './rows';

/** What a key binding passes, since VS Code gives it no row. */
interface KeyPress {
  view: 'sessions' | 'trash';
}

function isKeyPress(value: unknown): value is KeyPress {
  return isObject(value) && (value.view === 'sessions' || value.view === 'trash');
}

function isNode(value: unknown): value is Node {
  return isObject(value) && ('sessions' in value || 'sessionId' in value);
}

/**
 * As in the Explorer: the focused row, with the selection if it is a part of that. VS Code tells only
 * what is selected, and selecting a row would open or fold it; so its selection is toggled, and back.
 */
async function rowsUnderKey(view: vscode.TreeView<Node>): Promise<readonly Node[]> {
  const toggle = (): Thenable<unknown> => vscode.commands.executeCommand('list.toggleSelection');
  const selected = view.selection;
  await toggle();
  const toggled = view.selection;
  await toggle();
  const focused = toggled.filter((row) => !selected.includes(row));
  return toggled.length < selected.length ? selected : focused;
}

/** The rows that a command was invoked on, or `undefined` when it came from the palette. */
export async function invokedRows(
  { views }: Services,
  [clicked, selected]: unknown[],
): Promise<readonly Node[] | undefined> {
  if (isKeyPress(clicked)) return rowsUnderKey(views[clicked.view].view);
  if (!isNode(clicked)) return undefined;
  return Array.isArray(selected) && selected.includes(clicked)
    ? selected.filter(isNode)
    : [clicked];
}

export function sessionsIn(rows: readonly Node[]): Session[] {
  return uniqueBy(
    rows.flatMap((row) => (isGroup(row) ? row.sessions : isSession(row) ? row : [])),
    rowId,
  );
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

import path from 'node:path';
import { hasAny } from '../../../system/collections';
import type { Purged, Store, TraceRule } from '../description';
import { loggedIds } from '../logged-ids';
import { isThere } from '../side-places';
import { whyOpen } from './openness';
import { globalOf, userFoldersWithForks } from './places';

// For an extension whose store lies outside the editors, and does not say which of them uses it.

/** A window or an extension host of any fork of VS Code, also one whose folders are not known. */
const EDITOR_PROCESS = /\s--(?:vscode-window-config=|type=extensionHost)/;

export async function isAnyEditorRunning(store: Store): Promise<boolean> {
  const processes = await store.processes.all();
  if (processes.some(({ commandLine }) => EDITOR_PROCESS.test(commandLine))) return true;
  for (const user of userFoldersWithForks(store.env))
    if (await whyOpen(store, globalOf(user))) return true;
  return false;
}

/** Names each editor's data folder for the sessions that have lines in the extension's `log`. */
export function panelInputRule(store: Store, purged: readonly Purged[], log: string): TraceRule {
  const why = "The extension's panel may keep its last inputs in this editor, out of reach.";
  async function nameEditors(): Promise<void> {
    // A delete that a purge follows at once leaves the lines in the log.
    const { times } = await loggedIds([log]);
    for (const session of purged) {
      if (!(await hasAny(session.savedRecords(log))) && !times.has(session.sessionId)) continue;
      for (const user of userFoldersWithForks(store.env))
        if (await isThere(user)) session.leave(path.dirname(user), why);
    }
  }
  return [log, nameEditors];
}

import path from 'node:path';
import type { Holder } from '../../model/activity';
import { memoize, unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import type { Sign, Store } from '../kit/description';
import { whyOpen } from '../kit/editors/openness';
import { folderKey, globalOf, scopeKeyOf } from '../kit/editors/places';
import type { Chat } from './list';
import { EMPTY_WINDOW_CHATS, scopeOf } from './places';
import { resourceOf } from './resource';

/** Builds a test for the folder from which VS Code's delete command in our window removes chats. */
export function ownFolderTest({ editor }: Machine): (folder: string) => boolean {
  if (!editor) return () => false;
  const name = editor.workspaceFolder ? 'chatSessions' : EMPTY_WINDOW_CHATS;
  const key = scopeKeyOf(editor);
  return memoize(
    (folder: string) => path.basename(folder) === name && folderKey(path.dirname(folder)) === key,
  );
}

/** Nothing on disk says which chats a window has loaded, so every chat of an open workspace may be. */
export async function signsOfUse(store: Store, chats: readonly Chat[]): Promise<Sign<Chat>[]> {
  const isOwn = ownFolderTest(store.env);
  const signs: Sign<Chat>[] = [];
  for (const session of chats) {
    const folders = unique(session.files.map((file) => path.dirname(file)));
    const own = folders.find(isOwn);
    const holders: Holder[] = [];
    for (const scope of unique(folders.map(scopeOf))) {
      const reason = own && scopeOf(own) === scope ? undefined : await whyOpen(store, scope);
      if (reason) holders.push(otherWindow(reason, scope === globalOf(store.folder)));
    }
    if (own && holders.length === 0) holders.push(thisWindow(session));
    for (const holder of holders) signs.push({ session, activity: 'unknown', holder });
  }
  return signs;
}

function thisWindow({ sessionId }: Chat): Holder {
  return {
    description: 'this VS Code window',
    closeInstead: "This window's chats are deleted one at a time, since VS Code asks about each.",
    handOver: { resource: resourceOf(sessionId) },
  };
}

function otherWindow(reason: string, emptyWindow: boolean): Holder {
  const advice = emptyWindow
    ? 'Quit VS Code, or delete the chat from an empty window.'
    : 'Close that window, or delete the chat from there.';
  return {
    description: 'a VS Code window',
    closeInstead: `VS Code would write it back damaged: ${reason}. ${advice}`,
  };
}

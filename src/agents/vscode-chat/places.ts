import path from 'node:path';
import { globalOf, userOf } from '../kit/editors/places';

export const EMPTY_WINDOW_CHATS = 'emptyWindowChatSessions';

/** Whether a path is that of a chat's own file, and not one of its side files. */
export function isChatFile(file: string): boolean {
  return /^(?:chat|emptyWindowChat|transferredChat)Sessions$/.test(
    path.basename(path.dirname(file)),
  );
}

/** The folder in which a scope keeps its chats. */
export function chatFolderOf(scope: string): string {
  return path.join(scope, scope === globalOf(userOf(scope)) ? EMPTY_WINDOW_CHATS : 'chatSessions');
}

/** The scope whose state lists the chats in a folder. */
export function scopeOf(chatFolder: string): string {
  const scope = path.dirname(chatFolder);
  return path.basename(scope) === 'no-workspace' ? globalOf(userOf(scope)) : scope;
}

export const scopeOfFile = (chat: string): string => scopeOf(path.dirname(chat));

/** The Copilot extension's searchable copy of every chat. */
export function sessionStoreOf(user: string): string {
  return path.join(globalOf(user), 'github.copilot-chat', 'session-store.db');
}

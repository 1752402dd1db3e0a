import type { Tool } from './definition';
import { deleteSession, deleteSessions, restoreSession, sessionDelete } from './deleting';
import { purgeSession, purgeSessions } from './purging';
import { getSession, listSessions, searchSessions } from './reading';

export const TOOLS: readonly Tool[] = [
  listSessions,
  getSession,
  searchSessions,
  deleteSession,
  deleteSessions,
  restoreSession,
  purgeSession,
  purgeSessions,
];

export const ALIASES: readonly Tool[] = [
  sessionDelete,
  { ...restoreSession, name: 'session_restore' },
];

import type { Tool } from './definition';
import { deleteSession, deleteSessions, sessionDelete } from './deleting';
import { getStorage, listSessions, searchSessions } from './finding';
import { pinSession, restoreSession, restoreSessions } from './keeping';
import { purgeSession, purgeSessions } from './purging';
import { getSession, readSession } from './reading';
import { findSecrets, redactSecrets } from './secrets';

export const TOOLS: readonly Tool[] = [
  listSessions,
  getSession,
  searchSessions,
  readSession,
  getStorage,
  deleteSession,
  deleteSessions,
  restoreSession,
  restoreSessions,
  pinSession,
  purgeSession,
  purgeSessions,
  findSecrets,
  redactSecrets,
];

export const ALIASES: readonly Tool[] = [
  sessionDelete,
  { ...restoreSession, name: 'session_restore', description: 'As restore_session.' },
];

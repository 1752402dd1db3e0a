import type { StoredSession } from '../../model/session';
import { groupBy } from '../../system/collections';
import type { OpenCodeStore } from './places';
import type { MainTable } from './tables';

/** What one database or JSON file says of a session. */
export interface Copy extends StoredSession {
  /** The top folder of its git project. */
  projectTop?: string;
  version?: string;
  /** The file name that its plan would have. */
  plan?: string;
}

/** OpenCode's migrations copy and never remove, so one session can stand in several places. */
export interface OpenCodeSession extends Copy {
  store: OpenCodeStore;
  /** Those in which it has rows. */
  databases: string[];
  /** Where it has a row that is the session itself. */
  mainRows: { file: string; table: MainTable }[];
  /** Its newest copy is a 1.x session that the OpenCode 2 of that database does not show. */
  isUnmigrated?: boolean;
  /** The store's databases that could not be listed, and may have a copy. */
  unreadDatabases?: string[];
  /** The one whose copy changed last. */
  newestDatabase?: string;
  /** Its main files in the older JSON layouts. */
  infoFiles: string[];
}

export function isInVersion2({ mainRows }: OpenCodeSession): boolean {
  return mainRows.some(({ table }) => table === 'session_v2');
}

/**
 * A 1.x fork names no source, but keeps the times of the messages that it copied. Subagents are left
 * out, since several can start in one millisecond.
 */
export function lineageOf(firstMessageAt: unknown, parentId?: string): string | undefined {
  return typeof firstMessageAt === 'number' && !parentId ? String(firstMessageAt) : undefined;
}

export function idsByDatabase(sessions: readonly OpenCodeSession[]): [string, string[]][] {
  const pairs = sessions.flatMap(({ sessionId, databases }) =>
    databases.map((file) => ({ file, sessionId })),
  );
  return [...groupBy(pairs, ({ file }) => file)].map(([file, own]) => [
    file,
    own.map(({ sessionId }) => sessionId),
  ]);
}

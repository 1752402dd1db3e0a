import { unique } from '../../system/collections';
import { Database } from '../../system/sqlite/database';
import { databaseNotes } from '../../system/sqlite/unknown-tables';
import { countOf } from '../../system/text';
import { SESSION_STORE_TABLES } from '../session-store';
import type { CopilotSession } from './list';
import { databaseOf } from './places';

const KNOWN_RELEASES = /^(?:0|1\.0)\./;
const KNOWN_SCHEMA = 8;

/** What `doctor` should say of a store. */
export function notesOn(store: string, sessions: readonly CopilotSession[]): string[] {
  const releases = unique(sessions.flatMap(({ version }) => version ?? []))
    .filter((version) => !KNOWN_RELEASES.test(version))
    .map(
      (version) =>
        `Version ${version} is newer than any that was tested, and may keep files that are not known.`,
    );
  const file = databaseOf(store);
  return [...releases, ...databaseNotes(file, SESSION_STORE_TABLES), ...contents(file, sessions)];
}

function contents(file: string, sessions: readonly CopilotSession[]): string[] {
  const notes: string[] = [];
  try {
    using database = Database.open(file);
    if (database?.has('schema_version', 'version')) {
      const version = Number(database.all('SELECT max(version) AS n FROM schema_version')[0]?.n);
      if (version > KNOWN_SCHEMA)
        notes.push(`${file} has schema version ${version}, newer than any that was tested.`);
    }
    if (database?.has('sessions', 'id')) {
      const sql =
        'SELECT count(*) AS n FROM sessions WHERE id NOT IN (SELECT value FROM json_each(?))';
      const ids = sessions.map(({ sessionId }) => sessionId);
      const orphans = Number(database.all(sql, ids)[0]?.n);
      if (orphans > 0)
        notes.push(
          `${file} has the rows of ${countOf(orphans, 'session')} with no folder, which Copilot CLI's own delete leaves. The clean-up suggests them as leftovers.`,
        );
    }
  } catch {
    // `databaseNotes` says that it cannot be read.
  }
  return notes;
}

import type { StoreReport } from '../../model/result';
import { Database, IN_LIST } from '../../system/sqlite/database';
import { countOf } from '../../system/text';
import type { Store } from '../kit/description';
import { databaseNotes, reportOf, versionNotes } from '../kit/notes';
import { SESSION_STORE_TABLES } from '../kit/session-store';
import type { CopilotSession } from './list';
import { databaseOf } from './places';
import { KNOWN_SCHEMA, schemaVersionOf } from './schema';

const KNOWN_RELEASES = /^(?:0|1\.0)\./;

export async function report(
  store: Store,
  sessions: readonly CopilotSession[],
): Promise<StoreReport[]> {
  const file = databaseOf(store.folder);
  const versions = sessions.map(({ version }) => version);
  const tables = await databaseNotes(file, SESSION_STORE_TABLES);
  return reportOf(store, versionNotes(versions, KNOWN_RELEASES), tables, contents(file, sessions));
}

function contents(file: string, sessions: readonly CopilotSession[]): string[] {
  const notes: string[] = [];
  try {
    using database = Database.open(file);
    const version = (database && schemaVersionOf(database)) ?? 0;
    if (version > KNOWN_SCHEMA)
      notes.push(`${file} has schema version ${version}, newer than any that was tested.`);
    if (database?.has('sessions', 'id')) {
      const sql = `SELECT count(*) AS n FROM sessions WHERE id NOT ${IN_LIST}`;
      const ids = sessions.map(({ sessionId }) => sessionId);
      const orphans = Number(database.all(sql, ids)[0]?.n);
      if (orphans > 0)
        notes.push(
          `${file} has the rows of ${countOf(orphans, 'session')} with no folder, which Copilot CLI's own delete leaves. Clean Up suggests them.`,
        );
    }
  } catch {
    // `databaseNotes` says that it cannot be read.
  }
  return notes;
}

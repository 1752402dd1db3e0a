import type { StoreReport } from '../../model/result';
import { messageOf } from '../../system/errors';
import { Database } from '../../system/sqlite/database';
import { databaseNotes, reportOf, versionNotes } from '../kit/notes';
import { databasesOf, type OpenCodeStore } from './places';
import { unlistedMainTables } from './schema';
import type { OpenCodeSession } from './session';
import { knownTables } from './tables';
import { migrationOf } from './upgrade';

export async function report(
  store: OpenCodeStore,
  sessions: readonly OpenCodeSession[],
): Promise<StoreReport[]> {
  const notes: string[][] = [];
  try {
    for (const file of await databasesOf(store))
      notes.push(await databaseNotes(file, knownTables(store.distribution)), schemaNotes(file));
  } catch (error) {
    notes.push([`Its databases cannot be listed: ${messageOf(error)}`]);
  }
  const unmigrated = sessions.filter(({ isUnmigrated }) => isUnmigrated).length;
  if (unmigrated > 0)
    notes.push([`Sessions that only OpenCode 1.x shows, labelled 1.x: ${unmigrated}.`]);
  const versions = sessions.map(({ version }) => version);
  return reportOf(store, ...notes, versionNotes(versions, store.distribution.testedReleases));
}

function schemaNotes(file: string): string[] {
  try {
    using database = Database.open(file);
    if (!database) return [`${file} is a link that leads nowhere.`];
    const notes = unlistedMainTables(database).map(
      (table) => `${file} may keep sessions in the table ${table}. They are not listed or touched.`,
    );
    const migration = migrationOf(database);
    if (migration && migration.completedAt === undefined)
      notes.push(`OpenCode 2 has not finished copying the 1.x sessions in ${file}.`);
    return notes;
  } catch (error) {
    return [`The layout of ${file} cannot be told: ${messageOf(error)}`];
  }
}

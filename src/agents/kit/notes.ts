import type { StoreReport } from '../../model/result';
import { unique } from '../../system/collections';
import { lookForOtherSessionTables } from '../../system/sqlite/session-tables';
import type { Store } from './description';

// What `doctor` says of a store.

/** The notes stand with the store itself, and its twins are only named. */
export function reportOf({ folder, twins }: Store, ...notes: string[][]): StoreReport[] {
  return twins.map((each) => ({ path: each, notes: each === folder ? notes.flat() : [] }));
}

export function versionNotes(versions: readonly (string | undefined)[], tested: RegExp): string[] {
  return unique(versions)
    .filter((version) => version !== undefined && !tested.test(version))
    .map(
      (version) =>
        `Version ${version} is newer than any that was tested, and may keep data that is not known.`,
    );
}

export async function databaseNotes(
  file: string,
  knownTables: readonly string[],
): Promise<string[]> {
  const tables = await lookForOtherSessionTables(file, knownTables);
  if (tables.is === 'unknown') return [`${file} cannot be read: ${tables.reason}`];
  return (tables.is === 'yes' ? tables.value : []).map(
    (table) =>
      `${file} has the table ${table}, which is not known and has session ids. Its rows are not touched.`,
  );
}

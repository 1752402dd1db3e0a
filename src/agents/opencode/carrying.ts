import path from 'node:path';
import { Immovable, type Adaptation, type Carrying } from '../../model/moving';
import type { Part } from '../../model/part';
import type { TrashedSession } from '../../model/session';
import { memoize } from '../../system/collections';
import { parseJson, textAt, type JsonObject } from '../../system/json';
import { Database } from '../../system/sqlite/database';
import { ownFile, sharedFile } from '../kit/footprints';
import { pathAt, placeAmong } from '../kit/moving';
import { defaultDatabaseOf, mainDatabaseOf, storeOf, type OpenCodeStore } from './places';
import { membershipIn, repositoryOf, type Membership, type Repository } from './project';
import { ONLY_IN_FILES } from './relinking';
import { isSoundSharedRow, sharedRowsOf } from './shared-rows';
import { selectorsFor, type MainTable } from './tables';
import { isOfVersion2 } from './upgrade';

/** A share has its secret, and the service would run the others unasked. */
const NEVER_CARRIED = ['session_share', 'schedule', 'job', 'session_inbox'];
/** OpenCode 2 has copied these, and does not read them again. */
const OF_VERSION_1 = [
  'session',
  'message',
  'part',
  'todo',
  'session_input',
  'session_context_epoch',
];
const SHARED_FILE = /^(?:tool-output\/tool_\w+|shell\/\w+\/sh_\w+\.out)$/;

export function carrying([main]: readonly [OpenCodeStore, ...OpenCodeStore[]]): Carrying {
  const database = defaultDatabaseOf(main) ?? mainDatabaseOf(main);
  return {
    placeOf(file, location) {
      if (location.endsWith('.json')) throw new Immovable(ONLY_IN_FILES);
      if (file === location) return 'database';
      return placeAmong(
        [
          ['store', main.folder],
          ['store', storeOf(location)],
        ],
        file,
      );
    },
    sharedRows: sharedRowsOf,
    landings() {
      const repositoryAt = memoize((folder: string) => repositoryOf(main.env, folder));
      return ({ sessionId, subagents }, project) => {
        const ids = [sessionId, ...subagents];
        const inStore = (place: string, passes: (within: string) => boolean): string | undefined =>
          pathAt(place, ['store', main.folder], passes);
        const isOwn = (within: string): boolean =>
          /^plans\/\d+-[\w-]+\.md$/.test(within) ||
          ids.some((id) => within === `storage/session_diff/${id}.json`);
        return {
          partAt(place): Part | undefined {
            const tables = selectorsFor(main.distribution, ids, true).filter(
              ({ table }) => !NEVER_CARRIED.includes(table),
            );
            if (place === 'database')
              return { kind: 'rows', path: database, tables, essential: true };
            const own = inStore(place, isOwn);
            const shared = inStore(place, (within) => SHARED_FILE.test(within));
            return own
              ? { ...ownFile(own), yielding: true }
              : shared
                ? sharedFile(shared)
                : undefined;
          },
          async adapt(session) {
            if (session.location !== database || session.databases.length !== 1)
              throw new Error('it has no rows');
            const folder = project ?? path.parse(database).root;
            return adapt(session, folder, await repositoryAt(folder));
          },
        };
      };
    },
  };
}

async function adapt(
  session: TrashedSession,
  folder: string,
  repository: Repository | null | undefined,
): Promise<Adaptation> {
  const { location: file, sessionId, subagents } = session;
  const rowsOf = async (table: string, kept: (row: JsonObject) => unknown): Promise<unknown[]> => {
    const values: unknown[] = [];
    for await (const row of session.savedRows(file, table)) values.push(kept(row));
    return values;
  };
  const table = (await rowsOf('session_v2', ({ id }) => id)).length > 0 ? 'session_v2' : 'session';
  assertSameVersion(file, table);
  const members = new Map<unknown, Membership>();
  await rowsOf(table, (row) => members.set(row.id, membershipIn(folder, repository, table, row)));
  if (!members.has(sessionId)) throw new Error('it has no rows');
  const messages = new Set([
    ...(await rowsOf('message', ({ id }) => id)),
    ...(await rowsOf('session_message', ({ id }) => id)),
  ]);
  return {
    steps: [...members.values()].map(({ project }) => ({ ...project, path: file })),
    isSharedRow: isSoundSharedRow,
    row(name, row) {
      if (table === 'session_v2' && OF_VERSION_1.includes(name)) return undefined;
      // OpenCode finds a message's parts by its id alone, which could be another session's.
      if (/^(?:session_)?part$/.test(name) && !messages.has(row.message_id)) return undefined;
      if (name !== table) return row;
      const parent = [sessionId, ...subagents].find((id) => id === row.parent_id) ?? null;
      const changed = { ...withoutPowers(row), ...members.get(row.id)?.set, parent_id: parent };
      // Not every release has each of these columns.
      return Object.fromEntries(Object.entries(changed).filter(([column]) => column in row));
    },
  };
}

/** Without the permissions that it was granted, and the marks by which the service would go on with it. */
function withoutPowers(row: JsonObject): JsonObject {
  const rules = parseJson(textAt(row, 'permission') ?? '');
  const denied = Array.isArray(rules) && rules.filter((rule) => textAt(rule, 'action') === 'deny');
  const cleared = { share_url: null, workspace_id: null, time_suspended: null };
  return { ...row, ...cleared, permission: denied ? JSON.stringify(denied) : null };
}

function assertSameVersion(file: string, table: MainTable): void {
  using database = Database.open(file);
  if (!database || isOfVersion2(database) === (table === 'session_v2')) return;
  throw new Immovable(
    table === 'session'
      ? 'It is a session of OpenCode 1.x, which the OpenCode 2 here would not show. Upgrade OpenCode where it was packed, and pack it again.'
      : 'It is a session of OpenCode 2, and the database here is of 1.x. Upgrade OpenCode, start it once, and unpack again.',
  );
}

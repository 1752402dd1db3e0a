import { groupBy, sum, unique } from '../../system/collections';
import { unlessMissing } from '../../system/errors';
import { readJson } from '../../system/files';
import { fs } from '../../system/fs';
import { isObject, timeAt, valueAt } from '../../system/json';
import type { LeftoversDescription } from '../kit/description';
import { blankSession } from '../kit/leftovers';
import { unfinishedJobs } from './activity';
import { COLUMNS } from './exchanges';
import { DEFAULT_TTL_MS, type GatewayStore } from './places';
import { columnOf, withEveryRecorder, type Row, type Select } from './recorder';
import { assertKnownSchema, isGatewayServer } from './server-backend';
import { LOCAL, MINTED_PREFIX, type GatewaySession } from './session';

const { time: TIME, text: TEXT } = COLUMNS.requests;

/** The gateway's delete and its eviction leave a session's requests and jobs. */
export const leftovers: LeftoversDescription<GatewaySession> = { candidates };

async function candidates(store: GatewayStore): Promise<GatewaySession[]> {
  const { env, dsn } = store;
  const listed = new Set(store.listedIds);
  const onServer = dsn !== undefined && (await isGatewayServer(dsn));
  if (onServer) await assertKnownSchema(dsn);
  const file = await unlessMissing(fs.stat(store.sessionsFile));
  // A move to PostgreSQL leaves the file, and a move back would revive its sessions.
  const inFile = file
    ? valueAt(await readJson(await fs.realpath(store.sessionsFile)), 'sessions')
    : {};
  if (!isObject(inFile)) throw new Error(`${store.sessionsFile} is damaged`);
  const quietSince = Math.min(
    // A gateway with a sessions file that we do not know may share the recorder, until its TTL is over.
    env.now().getTime() - Math.max(store.ttlMs, DEFAULT_TTL_MS),
    // A file that has not been written since a request cannot have lost that request's session.
    onServer ? Infinity : (file?.mtimeMs ?? -Infinity),
  );

  return withEveryRecorder(store, onServer, async (select) => {
    const isSession = (id: string): boolean => listed.has(id) || Object.hasOwn(inFile, id);
    const location = onServer ? store.config : store.sessionsFile;
    return [...(await goneSessions(select, isSession, quietSince))].map(([id, requests]) => ({
      ...blankSession(store, id, location),
      // The record had no text: its requests are the whole conversation.
      holdsPrompts: true,
      updatedAt: requests.reduce((last, row) => Math.max(last, timeAt(row, TIME) ?? 0), 0),
      bytes: sum(requests.map(({ bytes = 0 }) => Number(bytes))),
    }));
  });
}

/** The requests of each id that was certainly a session of the person's, and is none now. */
async function goneSessions(
  select: Select,
  isSession: (id: string) => boolean,
  quietSince: number,
): Promise<Map<string, Row[]>> {
  const recorded = columnOf(await select('requests', [], 'session_id', 'any'), 'session_id');
  const working = new Set((await unfinishedJobs(select)).flatMap(({ sessionIds }) => sessionIds));
  const absent = unique(recorded).filter((id) => id !== '' && !isSession(id) && !working.has(id));
  const columns = ['id', 'cli', 'owner_principal', TIME];
  const requests = await select('requests', columns, 'session_id', absent, TEXT);
  const ofClaude = columnOf(
    requests.filter(({ cli }) => cli === 'claude'),
    'id',
  );
  const endings = await select('gateway_metadata', ['status'], 'request_id', ofClaude);
  // The gateway makes a session of any id that Claude has answered under. With other programs, an id
  // may be just the program's own.
  const answered = new Set(
    columnOf(
      endings.filter(({ status }) => status === 'completed'),
      'request_id',
    ),
  );
  const isOwnAndOld = (row: Row): boolean =>
    (row.owner_principal ?? LOCAL) === LOCAL && (timeAt(row, TIME) ?? Infinity) < quietSince;
  return new Map(
    [...groupBy(requests, (row) => row.session_id ?? '')].filter(
      ([sessionId, own]) =>
        own.every(isOwnAndOld) &&
        (sessionId.startsWith(MINTED_PREFIX) || own.some(({ id = '' }) => answered.has(id))),
    ),
  );
}

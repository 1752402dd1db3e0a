import path from 'node:path';
import type { TrashedSession } from '../../model/session';
import { unique } from '../../system/collections';
import { pathFromVariable, type Machine } from '../../system/environment';
import { exists } from '../../system/files';
import { known } from '../../system/look';
import type { Purge, Purged, TraceRule } from '../kit/description';
import { leaveIfMentioned, otherTablesRule } from '../kit/trace-rules';
import { contentOf, existingDatabases, rowsPart } from './content';
import type { GatewayStore } from './places';
import { columnOf, selectInFile, withEveryRecorder } from './recorder';
import { savedRowsOf } from './saved';
import { withContent } from './server-backend';
import { isOnServer, type GatewaySession } from './session';

/** `kit_attempt_fences` holds no text, and keeps an attempt from being run twice, so it stays. */
export const KNOWN_TABLES = ['requests', 'gateway_metadata', 'jobs', 'kit_attempt_fences'];

const ON_SERVER =
  "The gateway's PostgreSQL server keeps deleted rows in its data files, its WAL and its backups until it overwrites them.";

const NOT_ASKED =
  "The gateway's PostgreSQL server could not be asked, so jobs that it recorded since the delete may remain.";

/** Where each program that the gateway drives keeps its own history: a variable, else a folder in the home. */
const PROVIDER_HOMES: Record<string, [variable: string | undefined, folder: string]> = {
  claude: ['CLAUDE_CONFIG_DIR', '.claude'],
  codex: ['CODEX_HOME', '.codex'],
  gemini: [undefined, '.gemini'],
  grok: [undefined, '.grok'],
  mistral: [undefined, '.vibe'],
  cursor: [undefined, '.cursor'],
};

export function traces({ store, stores, purged }: Purge<GatewaySession>): TraceRule[] {
  // A variable moves the sessions file alone, so its folder tells nothing of where the rest is.
  if (store.origin === 'other') {
    const why = `It was not searched, since the gateway is no longer set to use the session's file.`;
    for (const { folder } of stores) for (const session of purged) session.leave(folder, why);
    return [];
  }
  const onServer = purged.filter(({ location }) => isOnServer({ location, store }));
  const oldRecord = 'It has a copy of the record, from before the move to PostgreSQL.';
  return [
    [store.folder, () => lateRows(store, purged, onServer.length > 0)],
    [store.sessionsFile, leaveIfMentioned(onServer, oldRecord)],
    ...store.databases.flatMap((file): TraceRule[] => [
      otherTablesRule(purged, file, KNOWN_TABLES),
      [file, () => validatedJobs(file, purged)],
    ]),
    [store.folder, () => providerCopies(store.env, purged)],
    [
      path.join(store.folder, 'approvals.jsonl'),
      leaveIfMentioned(purged, 'It may hold the start of its prompts, with no session id.', () => [
        'promptPreview',
      ]),
    ],
    [store.folder, () => serverCopies(purged)],
  ];
}

function serverCopies(purged: readonly Purged[]): void {
  for (const session of purged)
    if (session.serverRows) session.leave(session.serverRows.path, ON_SERVER);
}

/** The gateway may have recorded a request since the delete. */
async function lateRows(
  store: GatewayStore,
  purged: readonly Purged[],
  onServer: boolean,
): Promise<void> {
  const ids = purged.map(({ sessionId }) => sessionId);
  const lateIn = (withServer: boolean): ReturnType<typeof contentOf> =>
    withEveryRecorder(store, withServer, (select) => contentOf(select, ids));
  // If the server is down, its own part is retried, and what is in the files can go now.
  const everywhere = await known(() => lateIn(onServer));
  const lateOf = everywhere.is === 'yes' ? everywhere.value : await lateIn(false);
  const databases = await existingDatabases(store);
  for (const session of purged) {
    const { sessionId, serverRows } = session;
    const late = lateOf(sessionId);
    session.remove(...databases.map((file) => rowsPart(file, late)));
    if (!serverRows) continue;
    session.remove(withContent(serverRows, sessionId, late));
    if (everywhere.is === 'unknown' || !store.dsn) session.leave(store.config, NOT_ASKED);
  }
}

async function savedColumn(
  session: TrashedSession,
  table: string,
  column: string,
): Promise<string[]> {
  const values: string[] = [];
  for await (const row of savedRowsOf(session, table)) values.push(...columnOf([row], column));
  return unique(values);
}

/** A validation run holds its request and the answers of several jobs, and belongs to no one session. */
async function validatedJobs(file: string, purged: readonly Purged[]): Promise<void> {
  const runs = selectInFile(file, 'validation_run_jobs', [], 'job_id', 'any');
  const used = new Set(columnOf(runs, 'job_id'));
  const why = 'A validation run that used one of its jobs keeps the request and a report.';
  for (const session of used.size > 0 ? purged : []) {
    if ((await savedColumn(session, 'jobs', 'id')).some((job) => used.has(job)))
      session.leave(file, why);
  }
}

async function providerCopies(machine: Machine, purged: readonly Purged[]): Promise<void> {
  for (const session of purged) {
    for (const cli of await savedColumn(session, 'requests', 'cli')) {
      const [variable, name] = (Object.hasOwn(PROVIDER_HOMES, cli) && PROVIDER_HOMES[cli]) || [];
      const folder =
        name &&
        ((variable && pathFromVariable(machine, variable)) ?? path.join(machine.home, name));
      if (!folder || !(await exists(folder))) continue;
      const ids = await savedColumn(session, 'gateway_metadata', 'provider_session_id');
      const which = ids.length > 0 ? ` (${ids.join(', ')})` : '';
      const why = `The gateway ran ${cli}, which keeps a session of its own${which}. Delete and purge that too.`;
      session.leave(folder, why);
    }
  }
}

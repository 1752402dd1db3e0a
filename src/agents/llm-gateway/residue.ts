import path from 'node:path';
import type { Residue, TrashedSession } from '../../core/agent';
import type { Remaining } from '../../core/results';
import { groupBy, unique } from '../../system/collections';
import { pathFromVariable, type Machine } from '../../system/environment';
import { exists } from '../../system/files';
import { wordsIn } from '../../system/lines';
import { unknownSessionTables } from '../../system/sqlite/unknown-tables';
import { remainingInUnknownTables } from '../unknown-tables';
import { contentOf, existingDatabases, rowsPart } from './content';
import { storeOf, type Store } from './places';
import { columnOf, selectInFile, withRecorder } from './recorder';
import { savedRowsOf } from './saved';
import { withContent } from './server-backend';

/** `kit_attempt_fences` holds no text, and keeps an attempt from being run twice, so it stays. */
export const KNOWN_TABLES = ['requests', 'gateway_metadata', 'jobs', 'kit_attempt_fences'];

const ON_SERVER =
  "The gateway's PostgreSQL server keeps deleted rows in its data files, its WAL and its backups until it overwrites them.";

/** Where each program that the gateway drives keeps its own history: a variable, else a folder in the home. */
const PROVIDER_HOMES: Record<string, [variable: string | undefined, folder: string]> = {
  claude: ['CLAUDE_CONFIG_DIR', '.claude'],
  codex: ['CODEX_HOME', '.codex'],
  gemini: [undefined, '.gemini'],
  grok: [undefined, '.grok'],
  mistral: [undefined, '.vibe'],
  cursor: [undefined, '.cursor'],
};

export async function residueOf(
  machine: Machine,
  stores: readonly Store[],
  purged: readonly TrashedSession[],
): Promise<Residue[]> {
  const found = new Map<TrashedSession, Residue>();
  for (const [store, own] of groupBy(purged, ({ location }) => storeOf(stores, location))) {
    const ids = own.map(({ sessionId }) => sessionId);
    // The gateway may have recorded a request since the delete.
    const lateIn = (onServer: boolean): ReturnType<typeof contentOf> =>
      withRecorder(store, onServer, (select) => contentOf(select, ids));
    // If the server is down, its own part is retried, and what is in the files can go now.
    const lateOf = await lateIn(own.some(({ location }) => location === store.config)).catch(() =>
      lateIn(false),
    );
    const inOldFile = await wordsIn(
      store.sessionsFile,
      own.filter(({ location }) => location === store.config).map(({ sessionId }) => sessionId),
    );
    const databases = await existingDatabases(store);
    const unfamiliar = databases.filter(
      (file) => unknownSessionTables(file, KNOWN_TABLES, ids).length > 0,
    );
    const validated = await validatedJobs(databases, own);
    const approvals = path.join(store.folder, 'approvals.jsonl');
    const hasPreviews = (await wordsIn(approvals, ['promptPreview'])).size > 0;

    for (const session of own) {
      const { sessionId } = session;
      const remaining = [
        ...unfamiliar.flatMap((file) => remainingInUnknownTables(file, KNOWN_TABLES, [sessionId])),
        ...(validated.get(session) ?? []),
        ...(await providerCopies(machine, session)),
      ];
      if (hasPreviews)
        remaining.push({
          path: approvals,
          why: 'It may hold the start of its prompts, with no session id.',
        });
      if (inOldFile.has(sessionId))
        remaining.push({
          path: store.sessionsFile,
          why: 'It has a copy of the record, from before the move to PostgreSQL.',
        });
      const late = lateOf(sessionId);
      const parts = databases.map((file) => rowsPart(file, late));
      const main = session.parts.find((part) => part.kind === 'postgres');
      if (main) {
        parts.push(withContent(main, sessionId, late));
        remaining.push({ path: main.path, why: ON_SERVER });
      }
      found.set(session, { parts, remaining });
    }
  }
  return purged.map((session) => found.get(session) as Residue);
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
async function validatedJobs(
  databases: readonly string[],
  purged: readonly TrashedSession[],
): Promise<Map<TrashedSession, Remaining[]>> {
  const jobsOf = new Map<TrashedSession, string[]>();
  for (const session of purged) jobsOf.set(session, await savedColumn(session, 'jobs', 'id'));
  const found = new Map(purged.map((session): [TrashedSession, Remaining[]] => [session, []]));
  const why = 'A validation run that used one of its jobs keeps the request and a report.';
  for (const file of databases) {
    const used = new Set(
      columnOf(
        selectInFile(file, 'validation_run_jobs', [], 'job_id', [...jobsOf.values()].flat()),
        'job_id',
      ),
    );
    for (const [session, jobs] of jobsOf) {
      if (jobs.some((job) => used.has(job))) found.get(session)?.push({ path: file, why });
    }
  }
  return found;
}

async function providerCopies(machine: Machine, session: TrashedSession): Promise<Remaining[]> {
  const remaining: Remaining[] = [];
  for (const cli of await savedColumn(session, 'requests', 'cli')) {
    const [variable, name] = (Object.hasOwn(PROVIDER_HOMES, cli) && PROVIDER_HOMES[cli]) || [];
    const folder =
      name && ((variable && pathFromVariable(machine, variable)) ?? path.join(machine.home, name));
    if (!folder || !(await exists(folder))) continue;
    const ids = await savedColumn(session, 'gateway_metadata', 'provider_session_id');
    const which = ids.length > 0 ? ` (${ids.join(', ')})` : '';
    remaining.push({
      path: folder,
      why: `The gateway ran ${cli}, which keeps a session of its own${which}. Delete and purge that too.`,
    });
  }
  return remaining;
}

import path from 'node:path';
import { groupBy } from '../../system/collections';
import { exists } from '../../system/files';
import { Checkout } from '../../system/git';
import { known } from '../../system/look';
import { parentsOf } from '../../system/paths';
import type { Purge, Purged, Store, TraceRule } from '../kit/description';
import { inSightRules } from '../kit/side-places';
import { tasksOf } from '../kit/tasks/places';
import { taskTraces } from '../kit/tasks/traces';
import { mentionedIn, otherTablesRule } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import { databasesOf, hasEvent, rowParts } from './databases';
import { historyLines } from './history';
import { hookLogOf, isTask, logsOf, promptHistoryOf, type ClineSession } from './places';

const REFS = 'refs/cline/checkpoints';
const IN_PIECES =
  "The hub's events keep replies as they were streamed. A secret in pieces is not found.";

export function traces(purge: Purge<ClineSession>): TraceRule[] {
  const { store, stores } = purge;
  const purged = purge.purged.filter((each) => !isTask(each));
  const ofTasks = stores.flatMap((each) => {
    const tasks = purge.purged.filter(({ sessionId, location, ownFiles }) =>
      [location, ...ownFiles].includes(path.join(tasksOf(each), sessionId)),
    );
    return tasks.length > 0 ? taskTraces(each, tasks) : [];
  });
  if (purged.length === 0) return ofTasks;
  // A hub that began after the delete has databases that the delete did not know.
  const inDatabases = async (): Promise<TraceRule[]> => {
    const databases = await databasesOf(store);
    for (const session of purged) session.remove(...rowParts(databases, session.ids));
    for (const session of purge.areInStore ? purged : [])
      if (await hasEvent(store, session.sessionId, '%.delta'))
        session.leave(store.databases, IN_PIECES);
    return databases.map(({ file, tables }) => otherTablesRule(purged, file, Object.keys(tables)));
  };
  const quotedIds = ({ ids }: Purged): string[] => ids.map((id) => `"${id}"`);
  const inLog = async (file: string): Promise<void> => {
    for (const session of await mentionedIn(file, purged, quotedIds))
      session.remove({ kind: 'log', path: file, holding: quotedIds(session) });
  };
  return [
    ...ofTasks,
    ...inSightRules([hookLogOf(store)]),
    [store.databases, inDatabases],
    eachFileIn(logsOf(store), /\.(?:log|jsonl)$/, inLog),
    [promptHistoryOf(store), (file) => historyLines({ ...purge, purged }, file)],
    ...[...groupBy(purged, ({ cwd }) => cwd)].flatMap(([cwd, own]): TraceRule[] =>
      cwd && path.isAbsolute(cwd) ? [[cwd, () => nameCheckpoints(store, cwd, own)]] : [],
    ),
  ];
}

/** Checkpoints are commits in the person's own repository, which is never changed. */
async function nameCheckpoints(
  { env }: Store,
  cwd: string,
  purged: readonly Purged[],
): Promise<void> {
  for (const top of [cwd, ...parentsOf(cwd)]) {
    const repository = path.join(top, '.git');
    if (!(await exists(repository).catch(() => false))) continue;
    const listed = await known(async () =>
      (await Checkout.open(env, top)).git(['for-each-ref', '--format=%(refname)', REFS]),
    );
    const owners =
      listed.is === 'yes' && new Set(listed.value.split('\n').map((ref) => ref.split('/')[3]));
    for (const session of purged) {
      const refs = `${REFS}/${session.sessionId}/*`;
      if (!owners)
        session.leave(repository, `It may keep the checkpoints ${refs}, but git cannot be asked.`);
      else if (session.ids.some((id) => owners.has(id)))
        session.leave(
          repository,
          `It keeps the checkpoints ${refs}. \`git update-ref -d\` removes each.`,
        );
    }
    return;
  }
}

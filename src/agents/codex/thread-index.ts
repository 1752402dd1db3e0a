import { textAt, timeAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import { Database } from '../../system/sqlite/database';
import { LONGEST_TITLE, type Scan } from '../kit/scan';
import { assertVisible } from '../kit/side-places';
import { findDatabases } from './databases';
import { nameIndexOf, type CodexStore } from './places';

/** What Codex records of a thread outside its rollouts. */
export interface IndexedThread {
  name?: string;
  title?: string;
  cwd?: string;
  branch?: string;
  updatedAt?: number;
  parentId?: string;
  /** Where each of its rows says that its rollout is. Absent if it has only a name. */
  rolloutPaths?: string[];
  /** Where its rows keep a name. Those of older releases have none. */
  nameCells?: { database: string; column: 'name' | 'title' }[];
}

/** What cannot be read is only a gap: the rollouts alone are enough for a list. */
export async function readThreadIndex(
  store: CodexStore,
  scan: Scan,
): Promise<Map<string, IndexedThread>> {
  const threads = new Map<string, IndexedThread>();
  await scan.attempt(store.databaseFolders.join(' or '), async () => {
    for (const { path, kind } of await findDatabases(store)) {
      if (kind === 'state') await scan.attempt(path, () => addRows(path, threads));
    }
  });
  const names = nameIndexOf(store.folder);
  await scan.attempt(names, () => addNames(names, threads));
  return threads;
}

function addRows(file: string, threads: Map<string, IndexedThread>): void {
  using database = Database.open(file);
  if (!database) return;
  if (!database.has('threads', 'id')) throw new Error('it has no table of threads that is known');
  const present = new Set(database.columns('threads').map(({ name }) => name));
  const columns = [
    ...[
      'id',
      'rollout_path',
      'cwd',
      'git_branch',
      'updated_at',
      'updated_at_ms',
      'history_mode',
    ].filter((name) => present.has(name)),
    // These hold a whole prompt.
    ...['name', 'title', 'preview']
      .filter((name) => present.has(name))
      .map((name) => `substr(${name}, 1, ${LONGEST_TITLE}) AS ${name}`),
  ];
  const edges = database.has('thread_spawn_edges', 'child_thread_id', 'parent_thread_id')
    ? database.all('SELECT child_thread_id, parent_thread_id FROM thread_spawn_edges')
    : [];
  const parents = new Map(
    edges.map((row) => [row.child_thread_id, textAt(row, 'parent_thread_id')]),
  );
  for (const row of database.rows(`SELECT ${columns.join(', ')} FROM threads`)) {
    const own = {
      name: textAt(row, 'name'),
      title: textAt(row, 'title') ?? textAt(row, 'preview'),
      cwd: textAt(row, 'cwd'),
      branch: textAt(row, 'git_branch'),
      updatedAt: timeAt({ at: row.updated_at_ms ?? Number(row.updated_at) * 1000 }, 'at'),
      parentId: parents.get(row.id),
    };
    const other = threads.get(String(row.id));
    const { rolloutPaths = [], nameCells = [] } = other ?? {};
    rolloutPaths.push(textAt(row, 'rollout_path') ?? '');
    if (present.has('name'))
      nameCells.push({ database: file, column: row.history_mode === 'legacy' ? 'title' : 'name' });
    // Where two builds each keep a database, the one that was used last knows best.
    const isLater = !other || (own.updatedAt ?? 0) > (other.updatedAt ?? 0);
    threads.set(String(row.id), { ...(isLater ? own : other), rolloutPaths, nameCells });
  }
}

/** Older releases keep names only here. The last line for an id counts. */
async function addNames(file: string, threads: Map<string, IndexedThread>): Promise<void> {
  await assertVisible(file);
  const names = new Map<string, string | undefined>();
  for await (const record of readRecords(file))
    names.set(textAt(record, 'id') ?? '', textAt(record, 'thread_name'));
  for (const [id, name] of names) {
    const thread = threads.get(id);
    threads.set(id, { ...thread, name: thread?.name ?? name });
  }
}

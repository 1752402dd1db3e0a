import type { Edit } from '../../model/part';
import type { CodexSession } from './list';
import { nameIndexOf } from './places';

/** Codex writes a name to the thread's row and to the index, which is all that older releases read. */
export function rename(session: CodexSession, name: string): Edit[] {
  const { sessionId: id, store, segments, nameCells = [] } = session;
  const line = JSON.stringify({ id, thread_name: name, updated_at: store.env.now().toISOString() });
  const index: Edit = { kind: 'append', path: nameIndexOf(store.folder), line, create: true };
  if (nameCells.length === 0) return segments.every(({ facts }) => facts.legacy) ? [index] : [];
  const rows = nameCells.map(({ database, column }): Edit => ({
    kind: 'update',
    path: database,
    table: 'threads',
    set: { [column]: name },
    where: { id },
  }));
  // The rows first: if their database is busy, nothing has changed.
  return [...rows, index];
}

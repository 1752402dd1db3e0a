import type { Edit } from '../../model/part';
import type { CodexSession } from './list';
import { nameIndexOf } from './places';

/** Codex writes a name to the thread's row and to the index, which is all that older releases read. */
export function rename(session: CodexSession, name: string): Edit[] {
  const { sessionId: id, store, segments, nameCell } = session;
  const line = JSON.stringify({ id, thread_name: name, updated_at: store.env.now().toISOString() });
  const index: Edit = { kind: 'append', path: nameIndexOf(store.folder), line, create: true };
  if (!nameCell) return segments.every(({ facts }) => facts.legacy) ? [index] : [];
  const { database, column } = nameCell;
  // The row first: if its database is busy, nothing has changed.
  return [
    { kind: 'update', path: database, table: 'threads', set: { [column]: name }, where: { id } },
    index,
  ];
}

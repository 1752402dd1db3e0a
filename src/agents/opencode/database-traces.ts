import { Database, IN_LIST } from '../../system/sqlite/database';
import type { Purged } from '../kit/description';
import { inUnlistedTables } from './schema';
import { deletedByVersion2 } from './upgrade';

/** Names a database in which rows that no delete takes still have something of a session. */
export function otherRows(file: string, purged: readonly Purged[]): void {
  using database = Database.open(file);
  if (!database) return;
  const deleted = [...deletedByVersion2(database)];
  const children = `SELECT id, parent_id FROM session WHERE id ${IN_LIST}`;
  const stale =
    deleted.length > 0 && database.has('session', 'parent_id')
      ? database.all(children, deleted)
      : [];
  const unlisted = inUnlistedTables(
    database,
    purged.flatMap(({ ids }) => ids),
  );
  const inStorage = `SELECT 1 FROM kv, json_each(?) AS id WHERE instr(kv.key, id.value) OR instr(kv.value, id.value) LIMIT 1`;
  const hasStorage = database.has('kv', 'key', 'value');
  for (const session of purged) {
    const { ids } = session;
    for (const { id } of stale.filter((row) => ids.includes(String(row.parent_id))))
      session.leave(
        file,
        `OpenCode deleted its subagent ${String(id)}, but left the 1.x rows. Clean Up offers them.`,
      );
    const [table] = ids.flatMap((id) => unlisted.get(id) ?? []);
    if (table) session.leave(file, `It may stand in the table ${table}, which is not known.`);
    if (hasStorage && database.all(inStorage, ids).length > 0)
      session.leave(file, 'A row of the table kv, which is never touched, names it.');
  }
}

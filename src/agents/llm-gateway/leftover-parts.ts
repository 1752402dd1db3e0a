import type { Part } from '../../model/part';
import { groupBy } from '../../system/collections';
import { databaseId } from '../../system/postgres';
import { contentOf, existingDatabases, rowsPart, type Picked } from './content';
import type { GatewayStore } from './places';
import { columnOf, type Recorder, type Select } from './recorder';

/** The parts that hold the requests and jobs of ids that have no session's record. */
export async function leftoverParts(
  store: GatewayStore,
  select: Select,
  recorders: readonly Recorder[],
  ids: readonly string[],
): Promise<(id: string) => Part[]> {
  const databases = await existingDatabases(store);
  const pickedOf = await contentOf(select, ids);
  const filesOf = await filesWithRequests(recorders, ids);
  const anchorOf = await serverAnchors(recorders, ids.flatMap(pickedOf));
  return (id) => {
    const [picked, holding] = [pickedOf(id), filesOf(id)];
    const others = databases.filter((file) => !holding.includes(file));
    // The first part must have rows, or a restore takes the payload for incomplete.
    return [
      ...holding.map((file) => rowsPart(file, picked)),
      ...serverPart(store, anchorOf(picked), picked),
      ...others.map((file) => rowsPart(file, picked)),
    ];
  };
}

async function filesWithRequests(
  recorders: readonly Recorder[],
  ids: readonly string[],
): Promise<(id: string) => string[]> {
  const held = new Map<string, Set<string>>();
  for (const { file, select } of recorders) {
    if (file === undefined) continue;
    held.set(
      file,
      new Set(columnOf(await select('requests', [], 'session_id', ids), 'session_id')),
    );
  }
  return (id) => [...held].filter(([, own]) => own.has(id)).map(([file]) => file);
}

/** A row on the server that stands in for the session's own, which a `postgres` part cannot lack. */
interface Anchor {
  table: string;
  key: string;
}

async function serverAnchors(
  recorders: readonly Recorder[],
  all: readonly Picked[],
): Promise<(picked: readonly Picked[]) => Anchor | undefined> {
  const server = recorders.find(({ file }) => file === undefined);
  const anchors = new Map<string, Anchor>();
  const keyOf = (...names: unknown[]): string => JSON.stringify(names);
  for (const group of groupBy(all, ({ table, column }) => keyOf(table, column)).values()) {
    const { table, column } = group[0] as Picked;
    const wanted = group.flatMap(({ values }) => values);
    for (const row of (await server?.select(table, ['id'], column, wanted)) ?? []) {
      if (row.id) anchors.set(keyOf(table, column, row[column]), { table, key: row.id });
    }
  }
  return (picked) =>
    picked
      .flatMap(({ table, column, values }) => values.map((value) => keyOf(table, column, value)))
      .map((key) => anchors.get(key))
      .find(Boolean);
}

function serverPart(
  { config, dsn }: GatewayStore,
  anchor: Anchor | undefined,
  tables: Picked[],
): Part[] {
  if (!dsn || !anchor) return [];
  const main = { ...anchor, column: 'id', identity: {}, heldBy: [] };
  return [{ kind: 'postgres', path: config, database: databaseId(dsn), main, tables }];
}

import { groupBy, uniqueBy } from '../../system/collections';
import { timeAt } from '../../system/json';
import { contentOf, type Picked } from './content';
import { columnOf, type Select } from './recorder';

/** The columns that hold a request's or a job's time and text. */
export const COLUMNS = {
  requests: { time: 'datetime_utc', text: ['system', 'prompt', 'response'] },
  jobs: { time: 'started_at', text: ['args_json', 'stdout', 'stderr', 'error'] },
};

/** A request or a job, without its text. */
export interface Exchange {
  table: keyof typeof COLUMNS;
  id: string;
  at?: number;
  bytes: number;
  /** For a job: the id of the session's request that it ran. */
  ran?: string;
}

/** Each session's exchanges in the order of time, with a few queries for the whole batch. */
export async function exchangesOf(
  select: Select,
  ids: readonly string[],
): Promise<Map<string, Exchange[]>> {
  const pickedOf = await contentOf(select, ids);
  const picks = ids.flatMap((owner) => pickedOf(owner).map((picked) => ({ ...picked, owner })));
  const found = new Map(ids.map((id): [string, Exchange[]] => [id, []]));
  const requestIds = picks.flatMap(({ table, values }) =>
    table === 'gateway_metadata' ? values : [],
  );
  const links = groupBy(
    await select('gateway_metadata', ['async_job_id'], 'request_id', requestIds),
    (link) => link.async_job_id,
  );
  for (const group of groupBy(picks, ({ table, column }) => `${table}.${column}`).values()) {
    const { table, column } = group[0] as Picked;
    if (table !== 'requests' && table !== 'jobs') continue;
    const { time, text } = COLUMNS[table];
    const wanted = group.flatMap(({ values }) => values);
    const rows = await select(table, ['id', time], column, wanted, text);
    const rowsWith = groupBy(rows, (row) => row[column]);
    for (const { owner, values } of group) {
      for (const row of values.flatMap((value) => rowsWith.get(value) ?? [])) {
        const { id = '', bytes = 0 } = row;
        const [linked] = column === 'id' ? columnOf(links.get(id) ?? [], 'request_id') : [];
        const ran = column === 'correlation_id' ? row[column] : linked;
        found.get(owner)?.push({ table, id, at: timeAt(row, time), bytes: Number(bytes), ran });
      }
    }
  }
  // A job can be linked in several ways, and a migration leaves a request in two databases.
  for (const [id, own] of found) {
    const distinct = uniqueBy(own, (each) => `${each.table}.${each.id}`);
    found.set(
      id,
      distinct.sort((one, other) => (one.at ?? 0) - (other.at ?? 0)),
    );
  }
  return found;
}

/** A request with the jobs that ran it, or a job by itself. */
export function turnsOf(exchanges: readonly Exchange[]): Exchange[][] {
  const requests = new Set(exchanges.flatMap(({ table, id }) => (table === 'requests' ? id : [])));
  const jobs = groupBy(exchanges, ({ ran }) => ran);
  return exchanges
    .filter(({ ran }) => ran === undefined || !requests.has(ran))
    .map((first) => [first, ...((first.table === 'requests' && jobs.get(first.id)) || [])]);
}

import type { Part } from '../../model/part';
import { groupBy, unique } from '../../system/collections';
import { exists } from '../../system/files';
import type { GatewayStore } from './places';
import { columnOf, type Select } from './recorder';

/** The rows of one table that belong to a session. */
export interface Picked {
  table: string;
  column: string;
  values: string[];
}

/** Finds each session's requests and jobs, parents first, with a few queries for the whole batch. */
export async function contentOf(
  select: Select,
  ids: readonly string[],
): Promise<(id: string) => Picked[]> {
  const requests = await select('requests', ['id'], 'session_id', ids);
  const links = await select(
    'gateway_metadata',
    ['async_job_id'],
    'request_id',
    columnOf(requests, 'id'),
  );
  // The gateway answers a repeated request with an earlier job, which may be another session's.
  const jobs = await select('jobs', ['correlation_id'], 'id', columnOf(links, 'async_job_id'));
  const starters = await select('requests', [], 'id', columnOf(jobs, 'correlation_id'));
  const started = new Set(columnOf(starters, 'id'));
  const claimed = new Set(
    jobs.filter((job) => started.has(job.correlation_id ?? '')).map(({ id }) => id),
  );

  const requestsOf = groupBy(requests, (row) => row.session_id);
  const linksOf = groupBy(links, (row) => row.request_id);
  return (id) => {
    const own = unique(columnOf(requestsOf.get(id) ?? [], 'id'));
    const linked = columnOf(
      own.flatMap((request) => linksOf.get(request) ?? []),
      'async_job_id',
    );
    return [
      { table: 'requests', column: 'session_id', values: [id] },
      { table: 'gateway_metadata', column: 'request_id', values: own },
      { table: 'jobs', column: 'correlation_id', values: own },
      { table: 'jobs', column: 'id', values: linked.filter((job) => !claimed.has(job)) },
      { table: 'jobs', column: 'kit_session_id', values: [id] },
    ];
  };
}

export async function existingDatabases({ databases }: GatewayStore): Promise<string[]> {
  const existing: string[] = [];
  for (const file of databases) if (await exists(file)) existing.push(file);
  return existing;
}

export function rowsPart(path: string, picked: readonly Picked[]): Part {
  const tables = picked.map(({ table, column, values }) => ({
    table,
    where: { [column]: values },
  }));
  return { kind: 'rows', path, tables, essential: true };
}

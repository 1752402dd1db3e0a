import { once, sum } from '../../system/collections';
import type { JsonObject } from '../../system/json';

/** Of one table. */
const KEPT_CHARACTERS = 16 * 1024 * 1024;

interface Kept {
  rows: JsonObject[];
  size: number;
}

/**
 * The trash has a family's rows in one file, and a pass over it for each subagent would be slow. So
 * the first pass keeps the rows of the smaller sessions, and only the largest are read again.
 */
export function bySession(
  read: () => AsyncIterable<JsonObject>,
  column: string,
): (sessionId: string) => AsyncIterable<JsonObject> {
  const firstPass = once(async () => {
    const [kept, large] = [new Map<unknown, Kept>(), new Set<unknown>()];
    let total = 0;
    for await (const row of read()) {
      if (large.has(row[column])) continue;
      const own = kept.get(row[column]) ?? { rows: [], size: 0 };
      const size = sum(
        Object.values(row).map((cell) => (typeof cell === 'string' ? cell.length : 8)),
      );
      kept.set(row[column], own);
      own.rows.push(row);
      own.size += size;
      total += size;
      if (total <= KEPT_CHARACTERS) continue;
      const [id, largest] = [...kept].reduce((a, b) => (b[1].size > a[1].size ? b : a));
      kept.delete(id);
      large.add(id);
      total -= largest.size;
    }
    return { kept, large };
  });
  return async function* (sessionId) {
    const { kept, large } = await firstPass();
    if (!large.has(sessionId)) yield* kept.get(sessionId)?.rows ?? [];
    else for await (const row of read()) if (row[column] === sessionId) yield row;
  };
}

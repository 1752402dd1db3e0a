import { unique } from './collections';

export const SHORTEST_ID = 8;

/** Builds a function that shortens one of these ids as far as it stays unique among them. */
export function idShortener(ids: readonly string[]): (id: string) => string {
  const sorted = unique(ids).sort();
  const shared = (one: string, other = ''): number => {
    let length = 0;
    while (length < one.length && one[length] === other[length]) length++;
    return length;
  };
  const starts = new Map(
    sorted.map((id, index) => {
      const needed = Math.max(shared(id, sorted[index - 1]), shared(id, sorted[index + 1])) + 1;
      return [id, id.slice(0, Math.max(SHORTEST_ID, needed))];
    }),
  );
  return (id) => starts.get(id) ?? id;
}

import type { Selector } from '../../model/part';
import { groupBy, unique } from '../../system/collections';
import { sha256 } from '../../system/files';
import { timeAt, valueAt } from '../../system/json';

function fieldOf(record: unknown, field: string, key?: string): unknown {
  if (field.startsWith('#')) {
    const text = fieldOf(record, field.slice(1), key);
    return typeof text === 'string' ? sha256(text) : undefined;
  }
  if (field === '$key') return key;
  return field === '$value' ? record : valueAt(record, ...field.split('.'));
}

/** Builds a function that gives a record to the first item whose selector picks it. */
export function ownerLookup<T>(
  items: readonly T[],
  selectorOf: (item: T) => Selector,
): (record: unknown, key?: string) => T | undefined {
  // Index by each selector's first field, so that a batch costs no more per record than one item.
  const indexed = items.flatMap((item) => {
    const [first, ...rest] = Object.entries(selectorOf(item));
    return first ? first[1].map((value) => ({ item, field: first[0], value, rest })) : [];
  });
  const indexes = [...groupBy(indexed, (entry) => entry.field)].map(([field, entries]) => ({
    field,
    byValue: groupBy(entries, (entry): unknown => entry.value),
  }));
  return (record, key) => {
    for (const { field, byValue } of indexes) {
      const match = byValue
        .get(fieldOf(record, field, key))
        ?.find(({ rest }) =>
          rest.every(([name, values]) => values.includes(fieldOf(record, name, key) as string)),
        );
      if (match) return match.item;
    }
    return undefined;
  };
}

/** A search for each of more words would be slower than parsing. */
const MOST_WORDS = 16;
/** JSON can spell these in another way only with `\u00`. */
const PLAIN = /^[\w.-]+$/;

/** Builds a test of raw JSON. It is false only if none of the selectors can pick a record in it. */
export function sieveFor(selectors: readonly Selector[]): (bytes: Buffer) => boolean {
  const firsts = selectors.flatMap((selector) => Object.entries(selector).slice(0, 1));
  const words = unique(firsts.flatMap(([, values]) => values));
  const isPlain =
    firsts.every(([field]) => !field.startsWith('#')) && words.every((word) => PLAIN.test(word));
  if (!isPlain || words.length > MOST_WORDS) return () => true;
  const needles = [...words, '\\u00'].map((word) => Buffer.from(word));
  return (bytes) => needles.some((needle) => bytes.includes(needle));
}

export function orderOf(record: unknown, orderBy: string | undefined): number | undefined {
  return orderBy === undefined ? undefined : timeAt(record, ...orderBy.split('.'));
}

import type { Part, PartOf } from '../../model/part';
import { objectAt, parseJson, type JsonObject } from '../../system/json';
import { readRecords } from '../../system/lines';
import { Database } from '../../system/sqlite/database';
import { readDocument } from './documents';
import { selectCells } from './rows/cells';
import { clausesFor } from './rows/clauses';
import { savedContents } from './saved';
import { ownerLookup } from './selector';

/** What a payload of these parts would let an agent read, from where they still are. */
export function contentsInStore(parts: readonly Part[]): ReturnType<typeof savedContents> {
  const placeOf = (part: Part): string => (part.kind === 'owned' && part.foundAt) || part.path;
  return {
    ...savedContents(parts.map((part) => ({ part, savedAt: placeOf(part) }))),
    async *savedRows(file, table) {
      const wanted = parts
        .flatMap((part) => (part.kind === 'rows' && part.path === file ? part.tables : []))
        .flatMap((selector) => (selector.table === table ? { owner: file, selector } : []));
      using database = wanted.length > 0 ? Database.open(file) : undefined;
      if (database)
        for (const clause of clausesFor(database, wanted)) yield* selectCells(database, clause);
    },
    async *savedRecords(file) {
      for (const part of parts)
        if (part.path === file && (part.kind === 'lines' || part.kind === 'entries'))
          yield* recordsOf(part);
    },
  };
}

async function* recordsOf(part: PartOf<'lines'> | PartOf<'entries'>): AsyncGenerator<JsonObject> {
  const isOwn = ownerLookup([part], ({ where }) => where);
  if (part.kind === 'lines') {
    for await (const record of readRecords(part.path)) if (isOwn(record)) yield record;
    return;
  }
  for (const { key, text } of (await readDocument(part))?.membersAt(part.at) ?? []) {
    const value = parseJson(text);
    if (isOwn(value, key)) yield objectAt(value);
  }
}

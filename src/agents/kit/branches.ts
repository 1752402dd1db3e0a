import type { Source } from '../../model/message';
import { timeAt, type JsonObject } from '../../system/json';
import type { Said } from './description';
import { recordsOf, surveyor } from './records';

/** A record of a transcript that is a tree. */
export interface TreeRecord {
  id: string;
  /** `null` at a root. Absent if the record does not say. */
  parent?: string | null;
  /** A rewind can go back to just before it. Other records belong to their parent's turn. */
  beginsTurn: boolean;
}

interface Turn {
  parent?: Turn;
}

/**
 * The ids of the records whose turn does not lead to the last record. A parent that is not found
 * counts as the record before, so a broken chain undoes nothing.
 */
export async function abandonedAmong(records: AsyncIterable<TreeRecord>): Promise<Set<string>> {
  const root: Turn = {};
  const turns = new Map<string, Turn>();
  let latest = root;
  for await (const { id, parent, beginsTurn } of records) {
    if (turns.has(id)) continue;
    const above = parent === null && beginsTurn ? root : (turns.get(parent ?? '') ?? latest);
    const turn = beginsTurn ? { parent: above } : above;
    turns.set(id, turn);
    if (beginsTurn) latest = turn;
  }
  const kept = new Set<Turn>();
  for (let turn: Turn | undefined = latest; turn; turn = turn.parent) kept.add(turn);
  return new Set([...turns].flatMap(([id, turn]) => (kept.has(turn) ? [] : id)));
}

/** Builds a function that reads such a transcript, with each record's `timestamp` and whether it is undone. */
export function treeReader(
  placeOf: (record: JsonObject) => TreeRecord,
  saidIn: (record: JsonObject) => Said[],
): (source: Source, file: string | undefined) => AsyncGenerator<Said> {
  async function* treeOf(records: AsyncIterable<JsonObject>): AsyncGenerator<TreeRecord> {
    for await (const record of records) yield placeOf(record);
  }
  const abandonedIn = surveyor((records) => abandonedAmong(treeOf(records)));
  return async function* (source, file) {
    const abandoned = await abandonedIn(source, file);
    for await (const record of recordsOf(source, file)) {
      const [at, undone] = [timeAt(record, 'timestamp'), abandoned?.has(placeOf(record).id)];
      for (const said of saidIn(record)) yield { ...said, at, undone };
    }
  };
}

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

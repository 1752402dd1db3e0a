import type { Scan } from '../core/agent';
import { messageOf } from '../system/errors';

/** Lists several stores. One that is broken is a warning, and hides no other. */
export async function listEach<S>(
  stores: readonly string[],
  scan: Scan,
  list: (store: string, scan: Scan) => Promise<S[]>,
): Promise<S[]> {
  const lists: S[][] = [];
  for (const store of stores) {
    try {
      lists.push(await list(store, scan));
    } catch (error) {
      scan.missStore(`${store} cannot be read: ${messageOf(error)}`);
    }
  }
  return lists.flat();
}

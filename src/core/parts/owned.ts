import type { PartOf } from '../../model/part';
import { firstDifference, moveTree, moveTreeCautiously } from '../../system/move';
import { REWRITTEN, Unplaced, type PartKind, type Refusals } from './kind';
import { compareWithStayed, dropOutdated } from './stayed';

export const owned: PartKind<PartOf<'owned'>> = {
  action: 'moves to the trash',
  payloadFolder: 'files',
  opensPath: false,

  async take(path, items) {
    for (const { part, savedAt } of items) await moveTree(part.foundAt ?? path, savedAt);
  },

  async putBack(path, items) {
    const refusals: Refusals = new Map();
    for (const item of items) {
      const { part, savedAt, restoring } = item;
      if (item.mayHaveStayed && !part.yielding) await dropOutdated(savedAt, path);
      if (part.yielding && (await firstDifference(savedAt, path)))
        refusals.set(item, new Unplaced(REWRITTEN));
      else await moveTreeCautiously(savedAt, restoring ? path : (part.foundAt ?? path));
    }
    return refusals;
  },

  async conflict({ part, savedAt, mayHaveStayed }) {
    if (part.yielding) return undefined;
    if (!mayHaveStayed) return firstDifference(savedAt, part.path);
    return (await compareWithStayed(savedAt, part.path)).conflict;
  },
};

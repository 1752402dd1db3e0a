import type { PartOf } from '../../model/part';
import { firstDifference, moveTree, moveTreeCautiously } from '../../system/move';
import { REWRITTEN, Unplaced, type PartKind, type Refusals } from './kind';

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
      if (part.yielding && (await firstDifference(savedAt, path)))
        refusals.set(item, new Unplaced(REWRITTEN));
      else await moveTreeCautiously(savedAt, restoring ? path : (part.foundAt ?? path));
    }
    return refusals;
  },

  conflict: async ({ part, savedAt }) =>
    part.yielding ? undefined : firstDifference(savedAt, part.path),
};

import { firstDifference, moveTree, moveTreeCautiously } from '../../system/move';
import type { PartKind } from './kind';
import type { PartOf } from './schema';

export const owned: PartKind<PartOf<'owned'>> = {
  action: 'moves to the trash',
  shelf: 'files',
  opensPath: false,

  async take(path, items) {
    for (const { slot } of items) await moveTree(path, slot);
  },

  async putBack(path, items) {
    for (const { slot } of items) await moveTreeCautiously(slot, path);
  },

  conflict: ({ part, slot }) => firstDifference(slot, part.path),
};

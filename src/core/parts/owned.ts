import { removeTree } from '../../system/files';
import { firstDifference, moveTree, moveTreeCautiously } from '../../system/move';
import type { PartKind } from './kind';
import type { PartOf } from './schema';

export const owned: PartKind<PartOf<'owned'>> = {
  action: 'moves to the trash',
  shelf: 'files',
  opensPath: false,

  async take(path, items) {
    for (const { part, slot } of items) await moveTree(part.foundAt ?? path, slot);
  },

  async putBack(path, items) {
    for (const { part, slot, restoring } of items) {
      if (part.yielding && (await firstDifference(slot, path))) await removeTree(slot);
      await moveTreeCautiously(slot, restoring ? path : (part.foundAt ?? path));
    }
  },

  conflict: async ({ part, slot }) =>
    part.yielding ? undefined : firstDifference(slot, part.path),
};

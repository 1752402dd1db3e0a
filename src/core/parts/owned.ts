import type { PartOf } from '../../model/part';
import { removeTree } from '../../system/files';
import { firstDifference, moveTree, moveTreeCautiously } from '../../system/move';
import type { PartKind } from './kind';

export const owned: PartKind<PartOf<'owned'>> = {
  action: 'moves to the trash',
  payloadFolder: 'files',
  opensPath: false,

  async take(path, items) {
    for (const { part, savedAt } of items) await moveTree(part.foundAt ?? path, savedAt);
  },

  async putBack(path, items) {
    for (const { part, savedAt, restoring } of items) {
      if (part.yielding && (await firstDifference(savedAt, path))) await removeTree(savedAt);
      await moveTreeCautiously(savedAt, restoring ? path : (part.foundAt ?? path));
    }
  },

  conflict: async ({ part, savedAt }) =>
    part.yielding ? undefined : firstDifference(savedAt, part.path),
};

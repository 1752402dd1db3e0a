import type { PartOf } from '../../model/part';
import { draftOf, exists, removeFile, removeTree } from '../../system/files';
import { copyTree, firstDifference } from '../../system/move';
import { REWRITTEN, Unplaced, type PartKind, type Refusals } from './kind';

export const blob: PartKind<PartOf<'blob'>> = {
  action: 'stays, with a copy in the trash',
  payloadFolder: 'shared',
  opensPath: false,

  async take(path, items) {
    for (const { savedAt } of items) await copyTree(path, savedAt);
  },

  async putBack(path, items) {
    await removeFile(draftOf(path));
    const refusals: Refusals = new Map();
    for (const item of items) {
      if (!(await exists(item.savedAt))) continue;
      if (!(await firstDifference(item.savedAt, path))) await copyTree(item.savedAt, path);
      else if (item.restoring) refusals.set(item, new Unplaced(REWRITTEN));
    }
    return refusals;
  },

  scrub: (path) => removeTree(path),
};

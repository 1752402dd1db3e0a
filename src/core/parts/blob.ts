import { draftOf, exists, removeFile, removeTree } from '../../system/files';
import { copyTree } from '../../system/move';
import type { PartKind } from './kind';
import type { PartOf } from './schema';

export const blob: PartKind<PartOf<'blob'>> = {
  action: 'stays, with a copy in the trash',
  shelf: 'shared',
  opensPath: false,

  async take(path, items) {
    for (const { slot } of items) await copyTree(path, slot);
  },

  async putBack(path, items) {
    await removeFile(draftOf(path));
    for (const { slot } of items) {
      if (!(await exists(path)) && (await exists(slot))) await copyTree(slot, path);
    }
  },

  scrub: (path) => removeTree(path),
};

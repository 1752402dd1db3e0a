import type { PartOf } from '../../model/part';
import { draftOf, exists, removeFile, removeTree } from '../../system/files';
import { copyTree } from '../../system/move';
import type { PartKind } from './kind';

export const blob: PartKind<PartOf<'blob'>> = {
  action: 'stays, with a copy in the trash',
  payloadFolder: 'shared',
  opensPath: false,

  async take(path, items) {
    for (const { savedAt } of items) await copyTree(path, savedAt);
  },

  async putBack(path, items) {
    await removeFile(draftOf(path));
    for (const { savedAt } of items) {
      if (!(await exists(path)) && (await exists(savedAt))) await copyTree(savedAt, path);
    }
  },

  scrub: (path) => removeTree(path),
};

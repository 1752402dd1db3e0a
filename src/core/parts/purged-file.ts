import type { PartOf } from '../../model/part';
import { removeFile, removeTree } from '../../system/files';
import { wordsIn } from '../../system/words';
import type { PartKind } from './kind';

export const purgedFile: PartKind<PartOf<'leftover'>> = {
  action: 'stays until the purge',
  payloadFolder: 'records',
  opensPath: false,

  async scrub(path, parts) {
    for (const { holding, mayBeFolder } of parts) {
      if (holding === undefined || (await wordsIn(path, [holding])).size > 0) {
        return mayBeFolder ? removeTree(path) : removeFile(path);
      }
    }
  },
};

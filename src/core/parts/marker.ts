import { dirname } from 'node:path';
import type { PartOf } from '../../model/part';
import { entryAt, exists, makeFolder, PRIVATE_FILE, removeFile } from '../../system/files';
import { fs } from '../../system/fs';
import type { PartKind } from './kind';

export const marker: PartKind<PartOf<'marker'>> = {
  action: 'is created, so that the agent does not write the session again',
  payloadFolder: 'records',
  opensPath: true,

  async take(path) {
    await makeFolder(dirname(path));
    if (!(await exists(path))) await fs.writeFile(path, '', { flag: 'a', mode: PRIVATE_FILE });
  },

  async putBack(path) {
    if ((await entryAt(path))?.size === 0) await removeFile(path);
  },
};

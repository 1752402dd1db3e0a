import path from 'node:path';
import { entriesOf } from '../../system/files';
import { assertVisible } from '../kit/side-places';

/** The files and links in a folder, all of which the server reads. Throws if it is out of sight. */
export async function filesAndLinksIn(
  folder: string,
): Promise<{ file: string; isLink: boolean }[]> {
  await assertVisible(folder);
  return (await entriesOf(folder))
    .filter((entry) => entry.isFile() || entry.isSymbolicLink())
    .map((entry) => ({ file: path.join(folder, entry.name), isLink: entry.isSymbolicLink() }));
}

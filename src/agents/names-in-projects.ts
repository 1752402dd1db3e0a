import fs from 'node:fs/promises';
import path from 'node:path';
import { entriesOf } from '../system/files';

/**
 * Every name in the folders of a folder, even behind links and in hidden ones, which a listing leaves
 * out. `undefined` if a link leads nowhere, since any session may then lie on a disk that is away.
 */
export async function namesInProjects(folder: string): Promise<string[] | undefined> {
  const lists: string[][] = [];
  for (const entry of await entriesOf(folder)) {
    if (entry.isFile()) continue;
    const names = await fs.readdir(path.join(folder, entry.name)).catch(() => undefined);
    if (!names) return undefined;
    lists.push(names);
  }
  return lists.flat();
}

import path from 'node:path';
import { exists, makeFolder, removeTree } from '../../system/files';
import type { Context } from '../context';

// Sessions on their way into or out of an archive. It lies in the trash's folder, so that a payload
// can be renamed out of it, and only the holder of the lock uses it.

const scratchOf = ({ home }: Context): string => path.join(home, 'trash', '.moving');

export async function withScratch<T>(
  context: Context,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  await makeFolder(scratchOf(context));
  try {
    return await work(scratchOf(context));
  } finally {
    await clearScratch(context).catch(() => undefined);
  }
}

/** After a crash it holds the text of any session. */
export function clearScratch(context: Context): Promise<void> {
  return removeTree(scratchOf(context));
}

export function hasScratch(context: Context): Promise<boolean> {
  return exists(scratchOf(context));
}

import { filesIn, foldersIn, namesIn } from '../../system/files';
import { lookAtPath } from '../../system/presence';

// As the plain ones, except that they throw behind a link that leads nowhere.

export async function assertNoBrokenLink(place: string): Promise<void> {
  const found = await lookAtPath(place);
  if (found.is === 'unknown') throw new Error(found.reason);
}

function seeing(list: (folder: string) => Promise<string[]>): typeof list {
  return async (folder) => {
    const found = await list(folder);
    if (found.length === 0) await assertNoBrokenLink(folder);
    return found;
  };
}

export const namesSeenIn = seeing(namesIn);
export const filesSeenIn = seeing(filesIn);
export const foldersSeenIn = seeing(foldersIn);

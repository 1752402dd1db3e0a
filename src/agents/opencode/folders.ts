import { filesIn, foldersIn, namesIn } from '../../system/files';
import { assertVisible } from '../kit/side-places';

// As the plain ones, except that they throw behind a link that leads nowhere.

function seeing(list: (folder: string) => Promise<string[]>): typeof list {
  return async (folder) => {
    const found = await list(folder);
    if (found.length === 0) await assertVisible(folder);
    return found;
  };
}

export const namesSeenIn = seeing(namesIn);
export const filesSeenIn = seeing(filesIn);
export const foldersSeenIn = seeing(foldersIn);

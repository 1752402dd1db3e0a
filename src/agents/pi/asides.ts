import path from 'node:path';
import type { Source } from '../../model/message';
import { filesIn } from '../../system/files';
import { textAside } from '../kit/asides';
import type { Aside, SessionIn } from '../kit/description';
import { imageInFile, imageTypeOf } from '../kit/messages';
import { oncePerStore } from '../kit/stores';
import { tempFolderOf } from '../kit/temp-files';
import { OWN_NAME, tempFilesOf } from './temp-files';

const tempFilesForReading = oncePerStore(tempFilesOf);

/** Its long tool output, the files that tools returned, and its pasted images. */
export async function* asides(source: Source<SessionIn>): AsyncGenerator<Aside> {
  for (const original of await tempFilesFor(source)) {
    const [name, file] = [path.basename(original), source.locate(original)];
    const messages = /\.(?:log|txt)$/.test(name)
      ? textAside(original, file, source.sieve).messages
      : binaryIn(name, file);
    yield { ids: [name], messages };
  }
}

async function tempFilesFor({
  live,
  trashed,
  location,
  trail,
}: Source<SessionIn>): Promise<string[]> {
  if (!live) return trashed.sharedFiles;
  if (!trail?.start) return (await tempFilesForReading(live.store)).ownedBy(location);
  // A reading from the middle opens only those that its records name, so the rest need not be searched.
  const temp = tempFolderOf(live.store);
  return temp === undefined ? [] : (await filesIn(temp)).filter((file) => OWN_NAME.test(file));
}

function binaryIn(name: string, file: string | undefined): Aside['messages'] {
  const role = name.startsWith('pi-clipboard-') ? 'user' : 'tool-result';
  const type = imageTypeOf(name);
  return async function* () {
    if (type) yield { role, text: '[image]', images: imageInFile(file, type) };
    else yield { role, text: '[file]' };
  };
}

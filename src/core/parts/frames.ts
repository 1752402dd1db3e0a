import { dirname } from 'node:path';
import { draftOf, exists, makeFolder, removeFile, syncFile, syncFolder } from '../../system/files';
import { fs } from '../../system/fs';

// A frame is a shared file or database as it would be with no session in it. A safety copy has one
// for the place that holds its conversation, so that it can return when that place has gone too.

export function frameOf(savedAt: string): string {
  return `${savedAt}.frame`;
}

/** Makes a missing file, whole or not at all. One that its agent makes meanwhile stays. */
export async function createFromFrame(
  file: string,
  fill: (draft: string) => Promise<void>,
): Promise<void> {
  const draft = draftOf(file);
  await makeFolder(dirname(file));
  await removeFile(draft);
  await fill(draft);
  await syncFile(draft);
  if (await exists(file)) await removeFile(draft);
  else await fs.rename(draft, file);
  await syncFolder(dirname(file));
}

import fs from 'node:fs/promises';
import { unlessMissing } from '../system/errors';
import { exists } from '../system/files';

/** Behind it, as on a disk that is not mounted, sessions exist that no listing sees. */
export async function isBrokenLink(target: string): Promise<boolean> {
  return (await exists(target)) && (await unlessMissing(fs.stat(target))) === undefined;
}

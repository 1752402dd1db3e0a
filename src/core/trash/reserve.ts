import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { exists, makeFolder, PRIVATE_FILE, removeFile } from '../../system/files';
import { fs } from '../../system/fs';

// People purge when the disk is full, and a purge must write its journal before it frees anything.

const RESERVE_BYTES = 256 * 1024;

async function freeBytes(home: string): Promise<number> {
  const { bavail, bsize } = await fs.statfs(home);
  return bavail * bsize;
}

export async function keepReserve(home: string): Promise<void> {
  const file = path.join(home, 'reserve');
  if (await exists(file)) return;
  await makeFolder(home);
  if ((await freeBytes(home)) < 2 * RESERVE_BYTES) return;
  // Random, since a compressing file system gives zeros no room.
  await fs.writeFile(file, randomBytes(RESERVE_BYTES), { mode: PRIVATE_FILE });
}

export async function spendReserveIfFull(home: string): Promise<void> {
  if ((await freeBytes(home)) < RESERVE_BYTES) await removeFile(path.join(home, 'reserve'));
}

import fs from 'node:fs/promises';
import { entryAt } from '../../system/files';
import { NEWLINE } from '../../system/lines';
import { touchTree } from '../../system/trees';
import type { Renewal } from './schema';
import type { Cargo } from './transfer';

/** Keeps the agent's own clean-up from sweeping a session that has just been restored. */
export async function renew(
  { items }: Cargo,
  { touch, append = [] }: Renewal,
  now: Date,
): Promise<void> {
  const files = items
    .map(({ part }) => part)
    .filter(({ kind }) => kind === 'owned' || kind === 'blob');
  for (const { path, line } of append) {
    // `trash.json` is not trusted to name any other file.
    if (files.some((part) => part.path === path))
      await appendLine(path, line.replaceAll('{now}', now.toISOString()));
  }
  if (touch) for (const { path } of files) await touchTree(path, now);
}

async function appendLine(file: string, line: string): Promise<void> {
  const stats = await entryAt(file);
  if (!stats?.isFile() || stats.size === 0) return;
  await using handle = await fs.open(file, 'a+');
  const { buffer } = await handle.read(Buffer.alloc(1), 0, 1, stats.size - 1);
  await handle.writeFile(`${buffer[0] === NEWLINE ? '' : '\n'}${line}\n`);
  await handle.sync();
}

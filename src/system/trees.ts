import type { Stats } from 'node:fs';
import path from 'node:path';
import { unlessMissing } from './errors';
import { entryAt, namesIn } from './files';
import { fs } from './fs';

export interface Size {
  files: number;
  bytes: number;
}

/** Everything at and below a path, children before their folder. Links are not followed. */
export async function* walk(
  target: string,
  isSkipped?: (place: string) => boolean,
): AsyncGenerator<{ path: string; stats: Stats }> {
  const stats = isSkipped?.(target) ? undefined : await entryAt(target);
  if (!stats) return;
  if (stats.isDirectory()) {
    for (const name of await namesIn(target)) yield* walk(path.join(target, name), isSkipped);
  }
  yield { path: target, stats };
}

/** The regular files at and below a path. */
export async function* filesBelow(target: string | undefined): AsyncGenerator<string> {
  if (target === undefined) return;
  for await (const entry of walk(target)) if (entry.stats.isFile()) yield entry.path;
}

export async function measure(...targets: readonly string[]): Promise<Size> {
  const size = { files: 0, bytes: 0 };
  for (const target of targets) {
    for await (const { stats } of walk(target)) {
      if (stats.isDirectory()) continue;
      size.files++;
      size.bytes += stats.size;
    }
  }
  return size;
}

export async function touchTree(target: string, time: Date): Promise<void> {
  for await (const entry of walk(target)) await unlessMissing(fs.lutimes(entry.path, time, time));
}

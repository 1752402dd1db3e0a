import path from 'node:path';
import * as z from 'zod/mini';
import { sum } from '../../system/collections';
import { makeFolder, readJson, writeDurably } from '../../system/files';
import { fs } from '../../system/fs';
import { countOf } from '../../system/text';
import { measure } from '../../system/trees';
import type { Context } from '../context';
import { agentOfCopy, packedFilesOf, type SafetyCopy } from '../trash/safety-copies';

/** The copies leave this much of a disk free, or a twentieth of a small one. */
const KEPT_FREE_BYTES = 500e6;
/** About what a copy's record takes, which is not known before it is written. */
export const RECORD_BYTES = 2000;

const shortfallSchema = z.object({
  /** How many sessions the last pass left without an up-to-date copy for lack of room. */
  sessions: z.number(),
  isDiskFull: z.boolean(),
  /** By the name of its copy: the room in which a session did not fit. It is not tried again in less. */
  misfits: z.record(z.string(), z.number()),
});

export type Shortfall = z.infer<typeof shortfallSchema>;

function fileOf({ copies }: Context): string {
  return path.join(copies.folder, 'room.json');
}

export async function readShortfall(context: Context): Promise<Shortfall> {
  const stored = await readJson(fileOf(context)).catch(() => undefined);
  return (
    z.safeParse(shortfallSchema, stored).data ?? { sessions: 0, isDiskFull: false, misfits: {} }
  );
}

/** Under the lock. It also wakes each window, which watches this folder and not every copy. */
export async function writeShortfall(context: Context, shortfall: Shortfall): Promise<void> {
  await makeFolder(context.copies.folder);
  await writeDurably(fileOf(context), JSON.stringify(shortfall));
}

export function describeShortfall(
  { config }: Context,
  { sessions, isDiskFull }: Shortfall,
): string | undefined {
  if (sessions === 0) return undefined;
  const [cause, advice] = isDiskFull
    ? ['The disk is nearly full', '']
    : [
        `The safety copies have reached their limit of ${config.safetyNetLimitMB} MB`,
        ' Raise safetyNetLimitMB.',
      ];
  return `${cause}, so ${countOf(sessions, 'session')} ${sessions === 1 ? 'has' : 'have'} no copy that is up to date.${advice}`;
}

export async function freeOnDisk({ home }: Context): Promise<number> {
  const { bavail, blocks, bsize } = await fs.statfs(home);
  return bavail * bsize - Math.min(KEPT_FREE_BYTES, (blocks * bsize) / 20);
}

/** What a copy takes up, by its record if that can be read. */
export async function sizeOfCopy({ copies }: Context, name: string): Promise<number> {
  try {
    const stored = copies.glanceAt(name);
    if (stored) return sizeByRecord(stored);
  } catch {
    // Its folder tells too.
  }
  return (await measure(copies.folderOf(name))).bytes;
}

export function sizeByRecord({
  copy,
  recordBytes,
}: {
  copy: SafetyCopy;
  recordBytes: number;
}): number {
  return recordBytes + sum(packedFilesOf(copy).map(({ packedBytes }) => packedBytes));
}

/** The number of safety copies, and their size by agent. */
export async function measureCopies(
  context: Context,
): Promise<{ sessions: number; bytes: Record<string, number> }> {
  const { whole, begun } = await context.copies.names();
  const bytes: Record<string, number> = {};
  for (const name of [...whole, ...begun])
    bytes[agentOfCopy(name)] = (bytes[agentOfCopy(name)] ?? 0) + (await sizeOfCopy(context, name));
  return { sessions: whole.size, bytes };
}

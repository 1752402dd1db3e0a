import { Multiset } from '../../system/collections';
import { entryAt, removeTree } from '../../system/files';
import { known } from '../../system/look';
import { isPrefix } from '../../system/move';
import { isLog } from '../../system/paths';
import type { Entry, TrashedEntry } from '../catalog/entry';
import type { Context } from '../context';
import { copiedAs } from '../parts/traits';
import { digestOf, siftMessages } from '../read/messages';
import { Payload } from '../trash/payload';
import type { PackedFile, SafetyCopy } from '../trash/safety-copies';
import { beginsAsPacked, stillHolds } from './file-state';
import { placeOf } from './freshness';
import { moveIntoTrash, unpack } from './unpack';

type Locate = (original: string) => string | undefined;

/** What an update knows already. */
interface Sameness {
  /** The files that it has begun to pack anew, and so has asked about. */
  checked?: Record<string, PackedFile>;
  areRecordsSame?: boolean;
}

/**
 * Under the lock, before a copy is overwritten or removed: moves it to the trash if it has some of
 * the conversation that the session `now` lacks.
 */
export async function keepIfLonger(
  context: Context,
  name: string,
  copy: SafetyCopy,
  now: Entry,
  sameness: Sameness = {},
): Promise<TrashedEntry | undefined> {
  // The Recycle Bin cannot be read.
  if (now.tombstone?.system?.kind === 'windows' && now.session.updatedAt === copy.updatedAt)
    return undefined;
  const locate = await locatorOf(now);
  if (!(await mayHaveLost(copy, locate, sameness))) return undefined;
  try {
    const unpacked = await unpack(context, name, copy);
    const isLonger = await known(
      async () =>
        (await isCutOff(unpacked.entry, copy, locate)) ||
        hasMessagesBeyond(context, unpacked.entry, now),
    );
    if (isLonger.is === 'yes' && !isLonger.value) return undefined;
    return await moveIntoTrash(context, unpacked, 'truncated', context.env.now());
  } finally {
    await removeTree(context.copies.unpacking);
  }
}

async function locatorOf({ tombstone }: Entry): Promise<Locate> {
  if (!tombstone) return (original) => original;
  const payload = new Payload(tombstone);
  const manifest = await payload.readManifest();
  return (original) => manifest && payload.expose(manifest).locate(original);
}

/** False if its transcripts have only grown, which is quick to see and the usual case. */
async function mayHaveLost(
  copy: SafetyCopy,
  locate: Locate,
  { checked = {}, areRecordsSame = false }: Sameness,
): Promise<boolean> {
  const [main] = copy.contents;
  if (main && copiedAs(main.part) === 'records' && !areRecordsSame) return true;
  for (const { original, file, mtimeMs } of transcriptsOf(copy)) {
    const [place, newer] = [locate(original), checked[original]];
    if (place === undefined) return true;
    if (newer && (await beginsAsPacked(place, newer))) continue;
    if (!(await stillHolds(place, file, mtimeMs))) return true;
  }
  return false;
}

/** Its main file, and the others that are named like logs. */
export function transcriptsOf({
  contents,
}: SafetyCopy): { original: string; file: PackedFile; mtimeMs: number }[] {
  return contents
    .filter(({ part }) => copiedAs(part) === 'files')
    .flatMap((content) =>
      content.entries.flatMap(({ name, file, mtimeMs }) => {
        const original = placeOf(content, name);
        const isTranscript = isLog(original) || original === contents[0]?.part.path;
        return file && isTranscript ? { original, file, mtimeMs } : [];
      }),
    );
}

/** Its main file is the copy's without the end. */
async function isCutOff(
  earlier: TrashedEntry,
  { contents }: SafetyCopy,
  locate: Locate,
): Promise<boolean> {
  const original = contents[0]?.part.path ?? '';
  const [was, is] = [(await locatorOf(earlier))(original), locate(original)];
  if (was === undefined || is === undefined) return false;
  const [before, after] = [await entryAt(was), await entryAt(is)];
  return (
    Boolean(before?.isFile() && after?.isFile() && after.size < before.size) && isPrefix(is, was)
  );
}

/** Agents also pack, compact and rewrite their files, and lose nothing by it. A reply may still be growing. */
async function hasMessagesBeyond(context: Context, earlier: Entry, now: Entry): Promise<boolean> {
  const prompts = new Multiset();
  let others = 0;
  for await (const message of siftMessages(context, now)) {
    if (message.role === 'user') prompts.add(digestOf(message));
    else if (message.role !== 'note') others++;
  }
  for await (const message of siftMessages(context, earlier)) {
    if (
      message.role === 'user'
        ? !prompts.take(digestOf(message))
        : message.role !== 'note' && --others < 0
    )
      return true;
  }
  return false;
}

import path from 'node:path';
import type { TrashedBecause } from '../../model/result';
import { codeOf, isMissing } from '../../system/errors';
import {
  entryAt,
  exists,
  isMetadata,
  makeFolder,
  removeFile,
  removeTree,
  syncFolder,
} from '../../system/files';
import { fs } from '../../system/fs';
import { gunzipTo } from '../../system/gzip';
import { mountPointOf } from '../../system/volumes';
import type { TrashedEntry } from '../catalog/entry';
import { trashedEntry } from '../catalog/make-entries';
import type { Context } from '../context';
import { copiedAs, sharedFilesAmong } from '../parts/traits';
import { partsIn, type Manifest } from '../trash/manifest';
import { Payload, payloadName } from '../trash/payload';
import type { CopiedPart, PackedFile, SafetyCopy } from '../trash/safety-copies';
import type { Tombstone } from '../trash/tombstones';
import { placeOf } from './freshness';
import { leaveNews } from './news';

// Under the lock: how a safety copy becomes a payload like any other.

/** A copy as a payload that is not in the trash yet. The next one takes its place. */
export interface Unpacked {
  name: string;
  entry: TrashedEntry;
  manifest: Manifest;
}

export async function unpack(context: Context, name: string, copy: SafetyCopy): Promise<Unpacked> {
  const { unpacking } = context.copies;
  await removeTree(unpacking);
  await makeFolder(unpacking);
  const { contents, roots, setting, todos, unreached, rehoming, ...facts } = copy;
  const damaged: string[] = [];
  for (const content of contents)
    damaged.push(...(await unpackPart(context.copies.folderOf(name), content, unpacking)));
  const files = contents.flatMap(({ savedAs, entries }) =>
    entries.flatMap((entry) => (entry.file ? path.join(savedAs, entry.name) : [])),
  );
  const manifest: Manifest = {
    ...facts,
    complete: true,
    registry: context.home,
    todos,
    renewal: {},
    unreached,
    ...(damaged.length > 0 && { damaged }),
    ownMetadata: files.filter(isMetadata),
    contents: contents.map((content) => ({
      part: content.part,
      savedAs: content.savedAs,
      files: countOf(content),
    })),
  };
  const tombstone: Tombstone = {
    ...facts,
    state: 'tombstoned',
    payload: unpacking,
    volume: await mountPointOf(unpacking),
    roots,
    setting,
    rehoming,
    blobs: sharedFilesAmong(partsIn(manifest)),
  };
  await new Payload(tombstone).writeManifest(manifest);
  return { name, entry: trashedEntry(context, tombstone), manifest };
}

/** Puts it in the trash and only then removes the copy, so a crash leaves one of the two, or both. */
export async function moveIntoTrash(
  context: Context,
  { name, entry, manifest }: Unpacked,
  trashedBecause: TrashedBecause,
  time: Date,
): Promise<TrashedEntry> {
  const unpacked = new Payload(entry.tombstone);
  const size = await unpacked.seal(manifest);
  const facts = {
    ...size,
    trashedBecause,
    deletedAt: time.toISOString(),
    host: context.env.hostname,
  };
  await unpacked.writeManifest({ ...manifest, ...facts });
  const placeAt = (later: number): string =>
    path.join(unpacked.site, payloadName(manifest.sessionId, new Date(time.getTime() + later)));
  let later = 0;
  while (await exists(placeAt(later))) later++;
  const tombstone = { ...entry.tombstone, ...facts, payload: placeAt(later) };
  // The person has asked for a shrinking, and needs no telling.
  if (trashedBecause !== 'shrunk') await leaveNews(context, tombstone.deletionId);
  await fs.rename(unpacked.folder, tombstone.payload);
  await syncFolder(unpacked.site);
  await context.tombstones.write(tombstone);
  await context.copies.remove(name);
  context.log(
    'info',
    `${tombstone.agent} ${JSON.stringify(tombstone.sessionId)}: ${trashedBecause}`,
  );
  return trashedEntry(context, tombstone);
}

/** Where an entry of a copy's part stands in the payload. */
export function unpackedAt(payload: string, { part, savedAs }: CopiedPart, name: string): string {
  const top = path.join(payload, savedAs);
  return copiedAs(part) === 'files' ? path.join(top, name) : top + name;
}

/** As the trash counts a part's files. */
function countOf({ part, entries }: CopiedPart): number {
  const own = copiedAs(part) === 'files' ? entries : entries.filter(({ name }) => name === '');
  return own.filter(({ name, file, link }) => (file ?? link) && !isMetadata(name)).length;
}

/** Resolves to the files of which only a start could be unpacked. One that is missing shows in the counts. */
async function unpackPart(
  copyFolder: string,
  content: CopiedPart,
  payload: string,
): Promise<string[]> {
  const { part, savedAs, entries } = content;
  const [top, areFiles] = [path.join(payload, savedAs), copiedAs(part) === 'files'];
  const damaged: string[] = [];
  // A folder comes after all that is in it.
  for (const { name, mode, mtimeMs, file, link } of entries) {
    const target = unpackedAt(payload, content, name);
    await makeFolder(file || link ? path.dirname(target) : target);
    if (link) await fs.symlink(link, target);
    else if (!file) await syncFolder(target);
    else if (!(await unpacksWhole(target, copyFolder, file))) {
      // Half a file of records could not be restored at all.
      if (!areFiles || !(await entryAt(target))?.size) {
        await removeFile(target);
        continue;
      }
      damaged.push(placeOf(content, name));
    }
    if (!link) await fs.chmod(target, file ? mode : mode | 0o700);
    await fs.lutimes(target, mtimeMs / 1000, mtimeMs / 1000);
  }
  if (entries.length > 0) await syncFolder(path.dirname(top));
  return damaged;
}

async function unpacksWhole(
  target: string,
  copyFolder: string,
  file: PackedFile,
): Promise<boolean> {
  try {
    return (
      (await gunzipTo(target, path.join(copyFolder, file.packed), file.packedBytes)) === file.size
    );
  } catch (error) {
    if (isMissing(error) || codeOf(error)?.startsWith('Z_')) return false;
    throw error;
  }
}

import path from 'node:path';
import { exists, isDraft, isMetadata, removeFile } from '../../system/files';
import { countOf } from '../../system/text';
import { walk } from '../../system/trees';
import { filesAmong, isOwnFile } from '../parts/traits';
import type { Manifest } from './manifest';

// What a payload held when it was sealed. People look into the trash, and tools tidy it.

async function filesAt(target: string): Promise<string[]> {
  const files: string[] = [];
  for await (const { path: file, stats } of walk(target))
    if (!stats.isDirectory() && !isDraft(file)) files.push(file);
  return files;
}

/** Counts each part's files, and lists those of the session's own that are named like metadata. */
export async function takeInventory(
  folder: string,
  manifest: Manifest,
): Promise<Pick<Manifest, 'contents' | 'ownMetadata'>> {
  const inventory = { contents: [] as Manifest['contents'], ownMetadata: [] as string[] };
  for (const content of manifest.contents) {
    const files = await filesAt(path.join(folder, content.savedAs));
    const metadata = files.filter(isMetadata);
    inventory.contents.push({ ...content, files: files.length - metadata.length });
    inventory.ownMetadata.push(...metadata.map((file) => path.relative(folder, file)));
  }
  return inventory;
}

/** Removes the metadata that a file manager has added, so that none of it reaches the store. */
export async function dropAddedMetadata(folder: string, manifest: Manifest): Promise<void> {
  const { contents, ownMetadata } = manifest;
  for (const { savedAs } of ownMetadata ? contents : []) {
    for (const file of await filesAt(path.join(folder, savedAs)))
      if (isMetadata(file) && !ownMetadata?.includes(path.relative(folder, file)))
        await removeFile(file);
  }
}

/** Says what a payload has lost since it was sealed, if anything. */
export async function lossesOf(folder: string, manifest: Manifest): Promise<string[]> {
  const losses = (manifest.damaged ?? []).map((file) => `the end of ${file}`);
  for (const { part, savedAs, files = 0 } of manifest.contents) {
    const present = (await filesAt(path.join(folder, savedAs))).filter((file) => !isMetadata(file));
    if (present.length >= files) continue;
    // Someone has put it back by hand, or the store has had it all along.
    if (present.length === 0 && filesAmong([part]).length > 0 && (await exists(part.path)))
      continue;
    losses.push(
      files > 1 ? `${countOf(files - present.length, 'file')} of ${part.path}` : part.path,
    );
  }
  return manifest.ownMetadata ? losses : uncountedLosses(folder, manifest);
}

/** Release 0.1.0 counted only the session's own files, and those all together. */
async function uncountedLosses(folder: string, { contents, files }: Manifest): Promise<string[]> {
  const suspects: string[] = [];
  let present = 0;
  for (const { part, savedAs } of contents.filter((content) => isOwnFile(content.part))) {
    const savedAt = path.join(folder, savedAs);
    if (await exists(savedAt)) present += (await filesAt(savedAt)).length;
    else if (await exists(part.path)) present += (await filesAt(part.path)).length;
    else suspects.push(part.path);
  }
  if (present >= files) return [];
  return suspects.length > 0 ? suspects : [countOf(files - present, 'file')];
}

import fs, { type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { codeOf, unlessMissing } from './errors';
import { draftOf, makeFolder, PRIVATE_FILE, removeFile, syncFolder } from './files';
import { chunksOf } from './lines';
import { resolveLinks } from './paths';

export interface Rewrite {
  /** The file's present bytes; none if it is missing. Read them to the end. */
  chunks: AsyncIterable<Buffer>;
  write: (bytes: Buffer) => Promise<void>;
}

/**
 * Replaces a file that another program appends to, keeping its owner and mode. What that program
 * appends after `edit` has read the file is carried over.
 */
export async function rewriteFile(
  link: string,
  edit: (rewrite: Rewrite) => Promise<void>,
): Promise<void> {
  const file = await resolveLinks(link);
  await using old = await unlessMissing(fs.open(file));
  let consumed = 0;
  async function* unread(): AsyncGenerator<Buffer> {
    if (!old || old.fd < 0) return;
    for await (const chunk of chunksOf(old, consumed)) {
      consumed += chunk.length;
      yield chunk;
    }
  }
  await swap(file, old, async (draft) => {
    await edit({ chunks: unread(), write: (bytes) => draft.writeFile(bytes) });
    for await (const chunk of unread()) await draft.writeFile(chunk);
  });
  for await (const chunk of unread()) await fs.appendFile(file, chunk);
  await syncFolder(path.dirname(file));
}

/** Replaces a file that another program writes whole, keeping its owner and mode. */
export async function replaceFile(link: string, data: string): Promise<void> {
  const file = await resolveLinks(link);
  await using old = await unlessMissing(fs.open(file));
  await swap(file, old, (draft) => draft.writeFile(data));
  await syncFolder(path.dirname(file));
}

/** Removes the half-written copy that a crash during a rewrite leaves. */
export async function discardDraft(link: string): Promise<void> {
  await removeFile(draftOf(await resolveLinks(link)));
}

async function swap(
  file: string,
  old: FileHandle | undefined,
  fill: (draft: FileHandle) => Promise<void>,
): Promise<void> {
  const draft = draftOf(file);
  await makeFolder(path.dirname(file));
  await removeFile(draft);
  try {
    {
      await using handle = await fs.open(draft, 'wx', PRIVATE_FILE);
      if (old) await copyOwnership(old, handle);
      await fill(handle);
      await handle.sync();
    }
    await fs.rename(draft, file).catch(async (error: unknown) => {
      // Windows does not replace a file that is open.
      if (!old || codeOf(error) !== 'EPERM') throw error;
      await old.close();
      await fs.rename(draft, file);
    });
  } catch (error) {
    await removeFile(draft);
    throw error;
  }
}

async function copyOwnership(from: FileHandle, to: FileHandle): Promise<void> {
  const stats = await from.stat();
  await to.chmod(stats.mode);
  try {
    await to.chown(stats.uid, stats.gid);
  } catch (error) {
    // Only root may give a file away, and only root needs to.
    if (!['EPERM', 'EINVAL', 'ENOTSUP'].includes(codeOf(error) ?? '')) throw error;
  }
}

import path from 'node:path';
import { codeOf, unlessMissing } from './errors';
import { draftOf, exists, makeFolder, PRIVATE_FILE, removeFile, syncFolder } from './files';
import { fs, impatientFs, type FileHandle } from './fs';
import { chunksOf } from './lines';
import { resolveLinks } from './paths';
import { IS_WINDOWS, whenFree, whenFreeAndUnchanged } from './sharing';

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
    if (!old) return;
    for await (const chunk of chunksOf(old, consumed)) {
      consumed += chunk.length;
      yield chunk;
    }
  }
  const carryOver = async (source: FileHandle | undefined, to: string): Promise<void> => {
    if (!source) return;
    for await (const chunk of chunksOf(source, consumed)) {
      await fs.appendFile(to, chunk, { flush: true });
      consumed += chunk.length;
    }
  };
  const carryOverFrom = async (source: string, to: string): Promise<void> => {
    await using handle = await unlessMissing(fs.open(source));
    await carryOver(handle, to);
  };
  await withDraft(
    file,
    old,
    async (draft) => {
      await edit({ chunks: unread(), write: (bytes) => draft.writeFile(bytes) });
      for await (const chunk of unread()) await draft.writeFile(chunk);
    },
    async (draft) => {
      if (!old) return fs.rename(draft, file);
      if (await replaceWhileOpen(draft, file)) return carryOver(old, file);
      // A second name keeps the old file in reach, in place of our handle. Not every disk has links.
      await old.close();
      const former = await fs.link(file, formerOf(file)).then(
        () => formerOf(file),
        () => undefined,
      );
      await whenFree(file, async () => {
        await carryOverFrom(former ?? file, draft);
        await impatientFs.rename(draft, file);
      });
      if (former) await carryOverFrom(former, file);
    },
  );
}

/** Replaces a file that another program writes whole, keeping its owner and mode. */
export async function replaceFile(link: string, data: string | Buffer): Promise<void> {
  const file = await resolveLinks(link);
  await using old = await unlessMissing(fs.open(file));
  await withDraft(
    file,
    old,
    (draft) => draft.writeFile(data),
    async (draft) => {
      if (!old) return fs.rename(draft, file);
      const seen = await old.stat();
      await old.close();
      await whenFreeAndUnchanged(file, seen, () => impatientFs.rename(draft, file));
    },
  );
}

/** Removes what a crash during a rewrite leaves: the half-written copy, and the old file's second name. */
export async function discardDraft(link: string): Promise<void> {
  const file = await resolveLinks(link);
  // The link first, which some agents refuse a file for.
  for (const each of [formerOf(file), draftOf(file)])
    if (await exists(each)) await removeFile(each);
}

function formerOf(file: string): string {
  return draftOf(`${file}.former`);
}

/** Windows does not replace a file that is open, nor do its disks when another system mounts them. */
async function replaceWhileOpen(draft: string, file: string): Promise<boolean> {
  if (IS_WINDOWS) return false;
  try {
    await fs.rename(draft, file);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EPERM' && codeOf(error) !== 'EACCES') throw error;
    return false;
  }
}

async function withDraft(
  file: string,
  old: FileHandle | undefined,
  fill: (draft: FileHandle) => Promise<void>,
  putInPlace: (draft: string) => Promise<void>,
): Promise<void> {
  const draft = draftOf(file);
  await makeFolder(path.dirname(file));
  await discardDraft(file);
  try {
    {
      await using handle = await fs.open(draft, 'wx', PRIVATE_FILE);
      if (old) await copyOwnership(old, handle);
      await fill(handle);
      await handle.sync();
    }
    await putInPlace(draft);
  } finally {
    await discardDraft(file);
  }
  await syncFolder(path.dirname(file));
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

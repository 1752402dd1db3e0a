import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import { PassThrough, Readable } from 'node:stream';
import { PRIVATE_FILE } from './files';
import { fs } from './fs';
import { readChunks } from './lines';

// A `.tar.gz` as a stream of members. Nothing here turns a member's name into a path.

const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

export interface Member {
  name: string;
  /** As tar has it: `file`, `directory`, `symlink` and so on. */
  type: string;
  size: number;
  mode: number;
  modifiedAt: number;
  content: () => AsyncIterable<Buffer> | Iterable<Buffer>;
}

/** With `loosely`, the archive is never much less than an eighth of its content. */
export async function writeArchive(
  file: string,
  members: Iterable<Member>,
  { loosely = false, signal }: { loosely?: boolean; signal?: AbortSignal },
): Promise<void> {
  const tar = (await import('tar-stream')).pack();
  const fill = async (): Promise<void> => {
    for (const { name, type, size, mode, modifiedAt, content } of members) {
      const header = { name, size, mode, mtime: new Date(modifiedAt) };
      if (type === 'directory') tar.entry({ ...header, type });
      else await pipeline(content(), tar.entry(header));
    }
    tar.finalize();
  };
  const filled = fill().catch((error: Error) => tar.destroy(error));
  const gzip = createGzip(loosely ? { strategy: constants.Z_HUFFMAN_ONLY } : {});
  const store = (bytes: AsyncIterable<Buffer>): Promise<void> =>
    fs.writeFile(file, bytes, { mode: PRIVATE_FILE, flush: true });
  await pipeline(tar, gzip, store, { signal });
  await filled;
}

/** Gives each member in turn. Past `mostBytes`, counted after unpacking, it throws `tooLarge`. */
export async function* readArchive(
  file: string,
  mostBytes: number,
  tooLarge: Error,
): AsyncGenerator<Member> {
  const tar = (await import('tar-stream')).extract();
  let bytes = 0;
  async function* counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      if ((bytes += chunk.length) > mostBytes) throw tooLarge;
      yield chunk;
    }
  }
  // A browser may have taken the gzip off a download.
  const unpacker = (await isGzip(file)) ? createGunzip() : new PassThrough();
  const fed = pipeline(Readable.from(readChunks(file)), unpacker, counted, tar).catch(
    (error: Error) => tar.destroy(error),
  );
  try {
    for await (const entry of tar) {
      const { name, type, size = 0, mode = 0, mtime } = entry.header;
      if (size > mostBytes) throw tooLarge;
      const modifiedAt = mtime?.getTime() ?? 0;
      const content = (): AsyncIterable<Buffer> => entry as AsyncIterable<Buffer>;
      yield { name, type: String(type), size, mode, modifiedAt, content };
      entry.resume();
    }
  } finally {
    tar.destroy();
    await fed;
  }
}

async function isGzip(file: string): Promise<boolean> {
  for await (const chunk of readChunks(file)) return chunk.subarray(0, 2).equals(GZIP_MAGIC);
  return false;
}

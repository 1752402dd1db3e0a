import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import { PRIVATE_FILE } from './files';
import { createReadStream, fs } from './fs';

const CHUNK = 256 * 1024;

export class NoRoom extends Error {}

/**
 * Adds bytes to the first `keptBytes` of a gzip file as a further member, which `gunzip` reads as one
 * with the others. Resolves to the file's size. Throws `NoRoom` rather than add more than `room`.
 */
export async function appendGzip(
  file: string,
  keptBytes: number,
  chunks: AsyncIterable<Buffer>,
  room: number,
): Promise<number> {
  await using handle = await fs.open(file, 'a', PRIVATE_FILE);
  await fs.truncate(file, keptBytes);
  let added = 0;
  await pipeline(
    chunks,
    createGzip({ chunkSize: CHUNK / 4 }),
    async (packed: AsyncIterable<Buffer>) => {
      for await (const bytes of packed) {
        if ((added += bytes.length) > room) throw new NoRoom();
        await handle.writeFile(bytes);
      }
    },
  );
  await handle.sync();
  return keptBytes + added;
}

/**
 * Unpacks the first `packedBytes` of a file; what lies beyond is an addition that did not finish.
 * Resolves to the size of the target, which has all that came before any damage.
 */
export async function gunzipTo(target: string, file: string, packedBytes: number): Promise<number> {
  await using handle = await fs.open(target, 'w', PRIVATE_FILE);
  try {
    for await (const bytes of readGunzipped(file, packedBytes)) await handle.writeFile(bytes);
  } finally {
    await handle.sync();
  }
  return (await handle.stat()).size;
}

/** It ends quietly where the file was cut off. */
export async function* readGunzipped(file: string, packedBytes = Infinity): AsyncGenerator<Buffer> {
  const unpacked = createGunzip({ chunkSize: CHUNK, finishFlush: constants.Z_SYNC_FLUSH });
  // A failure of either stream ends the reading below with its error.
  pipeline(createReadStream(file, { end: packedBytes - 1, highWaterMark: CHUNK }), unpacked).catch(
    () => undefined,
  );
  yield* unpacked as AsyncIterable<Buffer>;
}

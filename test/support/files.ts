import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { Decompress } from 'fzstd';
import { has, needs } from './needs';

export function write(file: string, content: string | Buffer | object = '') {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(
    file,
    typeof content === 'string' || Buffer.isBuffer(content)
      ? content
      : JSON.stringify(content, null, 2),
  );
  return path.normalize(file);
}

export const jsonl = (records: object[]) =>
  records.map((record) => `${JSON.stringify(record)}\n`).join('');

export function append(file: string, records: object[]) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, jsonl(records));
}

export function symlink(...args: Parameters<typeof fs.symlinkSync>) {
  needs('symbolic links');
  fs.symlinkSync(...args);
}

export const read = (file: string) => fs.readFileSync(file, 'utf8');
export const readJson = (file: string) => JSON.parse(read(file));
export const sha256 = (data: string | Buffer) => createHash('sha256').update(data).digest('hex');

/** Every file and link below a folder, without following links. */
export function filesBelow(folder: string): string[] {
  if (!fs.existsSync(folder)) return [];
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return filesBelow(file);
    return entry.isFile() || entry.isSymbolicLink() ? file : [];
  });
}

export function contentOf(file: string) {
  return fs.lstatSync(file).isSymbolicLink()
    ? Buffer.from(`-> ${fs.readlinkSync(file)}`)
    : fs.readFileSync(file);
}

/** A file's bytes, and what they unpack to if they are zstd or gzip. A torn file gives what it has. */
export function readingsOf(file: string) {
  const bytes = contentOf(file);
  const magic = bytes.toString('hex', 0, 4);
  if (magic.startsWith('1f8b08'))
    return [bytes, zlib.gunzipSync(bytes, { finishFlush: zlib.constants.Z_SYNC_FLUSH })];
  if (magic !== '28b52ffd') return [bytes];
  // Node's own decoder stops after one frame.
  const pieces: Buffer[] = [];
  new Decompress((piece) => pieces.push(Buffer.from(piece))).push(bytes);
  return [bytes, Buffer.concat(pieces)];
}

/** Unlike `every`, these fail on an empty list. */
export function assertAllBelow(files: readonly string[], folder: string) {
  assert.ok(files.length > 0, `nothing was found, not even in ${folder}`);
  assert.deepEqual(
    files.filter((file) => !file.startsWith(folder + path.sep)),
    [],
  );
}

export function assertAllExist(files: readonly string[]) {
  assert.ok(files.length > 0, 'no file was named');
  assert.deepEqual(
    files.filter((file) => !fs.existsSync(file)),
    [],
  );
}

/** Windows has no modes: there a file is as private as the profile that it is in. */
export const isPrivate = (mode: number) => !has('file modes') || (mode & 0o077) === 0;

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export function write(file: string, content: string | Buffer | object = '') {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(
    file,
    typeof content === 'string' || Buffer.isBuffer(content)
      ? content
      : JSON.stringify(content, null, 2),
  );
  return file;
}

export const jsonl = (records: object[]) =>
  records.map((record) => `${JSON.stringify(record)}\n`).join('');

export function append(file: string, records: object[]) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, jsonl(records));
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

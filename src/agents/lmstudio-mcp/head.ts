import fs from 'node:fs';
import { parse } from 'jsonc-parser';
import { unlessMissingSync } from '../../system/errors';
import { openSync } from '../../system/fs';
import { parseJson } from '../../system/json';

const HEAD_BYTES = 64 * 1024;

/** The start of a file: usually all of it. The server writes ids and titles before the text. */
export function headOf(file: string, most = HEAD_BYTES): Buffer {
  const descriptor = unlessMissingSync(() => openSync(file, 'r'));
  if (descriptor === undefined) return Buffer.alloc(0);
  try {
    const buffer = Buffer.allocUnsafe(Math.min(most, fs.fstatSync(descriptor).size));
    return buffer.subarray(0, fs.readSync(descriptor, buffer));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** As much as JSON tells that may be cut short or damaged. */
export function salvage(bytes: Buffer): unknown {
  const text = bytes.toString('utf8');
  return parseJson(text) ?? (parse(text) as unknown);
}

import fs from 'node:fs';
import { parse } from 'jsonc-parser';
import { unlessMissingSync } from '../../system/errors';
import { parseJson } from '../../system/json';

const HEAD_BYTES = 64 * 1024;
const buffer = Buffer.alloc(HEAD_BYTES);

/** As much of a JSON file as its start tells. The server writes ids and titles before the text. */
export function readHead(file: string): unknown {
  const descriptor = unlessMissingSync(() => fs.openSync(file, 'r'));
  if (descriptor === undefined) return undefined;
  try {
    const text = buffer.toString('utf8', 0, fs.readSync(descriptor, buffer));
    return parseJson(text) ?? (parse(text) as unknown);
  } finally {
    fs.closeSync(descriptor);
  }
}

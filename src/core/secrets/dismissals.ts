import path from 'node:path';
import * as z from 'zod/mini';
import { unique } from '../../system/collections';
import { makeFolder, randomToken, removeFile, sha256, writeDurably } from '../../system/files';
import { parseJson } from '../../system/json';
import { readIfThere } from '../../system/presence';
import type { Context } from '../context';
import { underLock } from '../exclusive';
import { FORMAT, refuseNewerFormat } from '../trash/format';

// The values that the person has called false alarms. Only salted digests of them are kept.

const schema = z.object({
  format: z.literal(FORMAT),
  salt: z.string(),
  digests: z.array(z.string()),
});

export type DismissRequest = { values: string[] } | { forgetAll: true };

const fileOf = ({ home }: Context): string => path.join(home, 'dismissed.json');

/** `undefined` if there is none, or it is damaged: the alarms then only come back. */
function read(context: Context): z.infer<typeof schema> | undefined {
  const stored = parseJson(readIfThere(fileOf(context)) ?? '');
  refuseNewerFormat(fileOf(context), stored);
  return z.safeParse(schema, stored).data;
}

export function dismissalTest(context: Context): (value: string) => boolean {
  const { salt = '', digests = [] } = read(context) ?? {};
  const dismissed = new Set(digests);
  return (value) => dismissed.size > 0 && dismissed.has(sha256(salt + value));
}

export function dismissSecrets(context: Context, request: DismissRequest): Promise<void> {
  return underLock(context, async () => {
    const { salt = randomToken(), digests = [] } = read(context) ?? {};
    if ('forgetAll' in request) return removeFile(fileOf(context));
    const all = unique([...digests, ...request.values.map((value) => sha256(salt + value))]);
    await makeFolder(context.home);
    await writeDurably(fileOf(context), JSON.stringify({ format: FORMAT, salt, digests: all }));
  });
}

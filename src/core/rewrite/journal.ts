import { randomUUID } from 'node:crypto';
import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf } from '../../system/errors';
import {
  draftOf,
  isDraft,
  makeFolder,
  namesIn,
  removeFile,
  writeDurably,
} from '../../system/files';
import { isThisHost } from '../../system/hosts';
import { parseJson } from '../../system/json';
import { readIfThere } from '../../system/presence';
import type { Context } from '../context';
import { partSchema } from '../parts/schema';
import { FORMAT, refuseNewerFormat } from '../trash/format';
import { patchSchema } from './patches';

const placeSchema = z.object({
  agent: z.string(),
  part: partSchema,
  savedAt: z.optional(z.string()),
});

/** What a redaction or a shrinking has still to do. It holds no value, and no text of a session. */
const rewriteSchema = z.object({
  format: z.literal(FORMAT),
  id: z.string().check(z.regex(/^[\w-]+$/)),
  host: z.string(),
  /** The user's. A copy of the registry is another's, and has no business in these places. */
  home: z.optional(z.string()),
  /** Where `patches` apply. */
  places: z.array(placeSchema),
  patches: z.array(patchSchema),
  /** The databases whose free pages, WAL and search indexes still have the old text. */
  remnants: z.array(placeSchema),
  /** The files that are being replaced, and so may have a half-written draft beside them. */
  replacing: z.array(z.string()),
  /** Until the first has ended, it is under way or was interrupted. */
  attempts: z.number(),
  retryAt: z.optional(z.string()),
  problem: z.optional(z.string()),
});

export type Rewrite = z.infer<typeof rewriteSchema>;
export type JournalPlace = z.infer<typeof placeSchema>;

const folderOf = ({ home }: Context): string => path.join(home, 'rewrites');
const fileOf = (context: Context, id: string): string => path.join(folderOf(context), `${id}.json`);

export function newRewrite({ env }: Context, work: Partial<Rewrite>): Rewrite {
  const nothing = { places: [], patches: [], remnants: [], replacing: [], attempts: 0 };
  return {
    format: FORMAT,
    id: randomUUID(),
    host: env.hostname,
    home: env.home,
    ...nothing,
    ...work,
  };
}

/** This user's on this host. One that cannot be read is a warning. */
export async function readRewrites(context: Context): Promise<Rewrite[]> {
  const rewrites: Rewrite[] = [];
  for (const name of (await namesIn(folderOf(context))).filter((each) =>
    /^[\w-]+\.json$/.test(each),
  )) {
    const file = path.join(folderOf(context), name);
    try {
      const text = readIfThere(file);
      if (text === undefined) continue;
      refuseNewerFormat(file, parseJson(text));
      const { data } = z.safeParse(rewriteSchema, parseJson(text));
      if (!data)
        throw new Error(
          `${file}, an unfinished redaction, is damaged. Remove it, and look for secrets again.`,
        );
      const isOurs = (data.home ?? context.env.home) === context.env.home;
      if (isOurs && isThisHost(context.env, data.host)) rewrites.push(data);
    } catch (error) {
      context.warnings.add(messageOf(error));
    }
  }
  return rewrites;
}

/** Under the lock. One with nothing left to do goes off the record. */
export async function recordRewrite(context: Context, rewrite: Rewrite): Promise<void> {
  const { id, places, remnants, attempts } = rewrite;
  const file = fileOf(context, id);
  if (attempts > 0 && places.length + remnants.length === 0) {
    await removeFile(draftOf(file));
    return removeFile(file);
  }
  await makeFolder(folderOf(context));
  await writeDurably(
    file,
    JSON.stringify(
      z.parse(rewriteSchema, { ...rewrite, ...(places.length === 0 && { patches: [] }) }),
    ),
  );
}

/** Under the lock: removes the records that were never finished, and so never acted on. */
export async function discardRewriteDrafts(context: Context): Promise<void> {
  for (const name of await namesIn(folderOf(context)))
    if (isDraft(name)) await removeFile(path.join(folderOf(context), name));
}

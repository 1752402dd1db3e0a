import path from 'node:path';
import * as z from 'zod/mini';
import type { ProjectStep } from '../../model/moving';
import { messageOf } from '../../system/errors';
import { draftOf, makeFolder, namesIn, removeFile, sha256, writeDurably } from '../../system/files';
import { isThisHost } from '../../system/hosts';
import { parseJson } from '../../system/json';
import { readIfThere } from '../../system/presence';
import type { Context } from '../context';
import { partSchema } from '../parts/schema';
import { FORMAT, refuseNewerFormat } from '../trash/format';

const projectStep = z.discriminatedUnion('does', [
  z.object({ does: z.literal('move'), path: z.string(), to: z.string() }),
  z.object({
    does: z.literal('move-entries'),
    part: partSchema,
    to: z.string(),
    empty: z.string(),
  }),
]) as z.ZodMiniType<ProjectStep>;

/** What a relink is to do or, once it is done, what an undo takes back. */
const relinkSchema = z.object({
  format: z.literal(FORMAT),
  id: z.string().check(z.regex(/^[\w-]+$/)),
  host: z.string(),
  home: z.string(),
  at: z.string(),
  state: z.enum(['moving', 'done']),
  from: z.string(),
  to: z.string(),
  /** The relink that this one takes back. */
  undoes: z.optional(z.string()),
  sessions: z.array(
    z.object({
      agent: z.string(),
      /** Digests of its id and of where it was, since this record outlasts a purge. */
      key: z.string(),
      place: z.string(),
      from: z.string(),
      to: z.string(),
    }),
  ),
  ofProject: z.array(z.object({ agent: z.string(), step: projectStep })),
  /** Why it could not be finished after an interruption. */
  problem: z.optional(z.string()),
});

export type Relink = z.infer<typeof relinkSchema>;

export const digestOf = (text: string): string => sha256(text).slice(0, 32);

const folderOf = ({ home }: Context): string => path.join(home, 'relinks');
const fileOf = (context: Context, id: string): string => path.join(folderOf(context), `${id}.json`);

/** This user's on this host, oldest first. One that cannot be read is a warning. */
export async function readRelinks(context: Context): Promise<Relink[]> {
  const relinks: Relink[] = [];
  for (const name of await namesIn(folderOf(context))) {
    const file = path.join(folderOf(context), name);
    try {
      const text = /^[\w-]+\.json$/.test(name) ? readIfThere(file) : undefined;
      if (text === undefined) continue;
      refuseNewerFormat(file, parseJson(text));
      const { data } = z.safeParse(relinkSchema, parseJson(text));
      if (!data) throw new Error(`${file}, the record of a relink, is damaged. Remove it.`);
      if (isThisHost(context.env, data.host) && data.home === context.env.home) relinks.push(data);
    } catch (error) {
      context.warnings.add(messageOf(error));
    }
  }
  return relinks.sort((one, other) => one.at.localeCompare(other.at));
}

/** Under the lock. One that names no session goes off the record. */
export async function recordRelink(context: Context, relink: Relink): Promise<void> {
  const file = fileOf(context, relink.id);
  if (relink.sessions.length === 0) {
    await removeFile(draftOf(file));
    return removeFile(file);
  }
  await makeFolder(folderOf(context));
  await writeDurably(file, JSON.stringify(z.parse(relinkSchema, relink)));
}

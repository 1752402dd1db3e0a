import path from 'node:path';
import * as z from 'zod/mini';
import type { Part } from '../../model/part';
import { exists, readJson } from '../../system/files';
import { partSchema, renewalSchema } from '../parts/schema';
import { GUARDED_FORMAT, refuseNewerFormat } from './format';
import { deletionFields } from './tombstones';

export const MANIFEST = 'trash.json';

export const savedAsSchema = z.string().check(z.regex(/^(files|records|shared)\/\d+-[\w.@-]*$/));

const manifestSchema = z.object({
  ...deletionFields,
  /** False until every part has moved in. */
  complete: z.boolean(),
  /** The home of the registry that made it. Several can share one trash. */
  registry: z.string(),
  todos: z.number(),
  renewal: renewalSchema,
  /** Parts that lie behind a link out of the store, and so stayed. */
  unreached: z.array(z.string()),
  /** The files of which a damaged safety copy gave only the start. */
  damaged: z.optional(z.array(z.string())),
  /** What else of the session stayed, and why. */
  left: z.optional(z.array(z.object({ path: z.string(), why: z.string() }))),
  contents: z.array(
    z.object({
      part: partSchema,
      savedAs: savedAsSchema,
      /** How many files the delete saved there. */
      files: z.optional(z.number()),
    }),
  ),
  /** The files in the payload that are named like a file manager's metadata, but are the session's. */
  ownMetadata: z.optional(z.array(z.string())),
  /** It came from an archive, and not from this store. */
  isUnpacked: z.optional(z.boolean()),
  /** The shared files that had another hard link when the delete replaced them. */
  hardLinked: z.optional(z.array(z.string())),
});

/** What marks a deletion as a remainder. It is no fork and has no subagents: the live session is and has. */
export const REMAINDER = {
  format: GUARDED_FORMAT,
  isRemainder: true,
  subagents: [],
  lineage: undefined,
  forkedFrom: undefined,
  dependsOn: undefined,
} satisfies Partial<Manifest>;

export type Manifest = z.infer<typeof manifestSchema>;

export function partsIn({ contents }: Manifest): Part[] {
  return contents.map(({ part }) => part);
}

export class DamagedManifest extends Error {}

/** A payload's `trash.json`, or `undefined` when it has none. Throws when it is damaged or newer. */
export async function readManifest(payload: string): Promise<Manifest | undefined> {
  const file = path.join(payload, MANIFEST);
  if (!(await exists(file))) return undefined;
  const stored = await readJson(file);
  refuseNewerFormat(file, stored);
  const { data } = z.safeParse(manifestSchema, stored);
  if (!data) throw new DamagedManifest(`${file} is damaged`);
  return data;
}

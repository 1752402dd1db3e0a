import * as z from 'zod/mini';
import type { Part } from '../../model/part';

// What is accepted as a part in format 1. The fields are explained in `model/part.ts`.

const text = z.string();
const texts = z.array(text);
const maybeText = z.optional(text);

const lock = z.optional(
  z.discriminatedUnion('style', [
    z.object({ style: z.literal('folder'), staleMs: z.number() }),
    z.object({ style: z.literal('owner-file') }),
    z.object({ style: z.literal('heartbeat-file'), staleMs: z.number() }),
  ]),
);
const sharedRecords = { where: z.record(text, texts), orderBy: maybeText, lock };
const mainRecord = { key: text, identity: z.record(text, text), heldBy: texts, renew: maybeText };
const rowSelector = z.object({
  table: text,
  where: z.record(text, z.array(z.nullable(z.union([text, z.number()])))),
  containing: z.optional(z.record(text, text)),
  unlessIn: z.optional(z.array(z.object({ table: text, column: text }))),
});

const part = <Kind extends string, Fields extends z.core.$ZodShape>(
  kind: Kind,
  fields: Fields,
): z.ZodMiniObject<{ kind: z.ZodMiniLiteral<Kind>; path: typeof text } & Fields> =>
  z.object({ kind: z.literal(kind), path: text, ...fields });

const anyPart = z.discriminatedUnion('kind', [
  part('owned', { yielding: z.optional(z.boolean()), foundAt: maybeText, lock }),
  part('lines', sharedRecords),
  part('entries', {
    ...sharedRecords,
    at: texts,
    cell: z.optional(z.object({ table: text, column: text, keyColumn: text, key: text })),
    rivals: z.optional(z.array(texts)),
  }),
  part('record', {
    ...mainRecord,
    lock,
    at: texts,
    pointers: z.array(z.object({ at: texts, clear: z.enum(['null', 'remove']) })),
  }),
  part('rows', { tables: z.array(rowSelector), essential: z.optional(z.boolean()) }),
  part('postgres', {
    database: text,
    main: z.object({ table: text, column: text, ...mainRecord }),
    tables: z.array(
      z.object({ table: text, column: text, values: texts, slotColumns: z.optional(texts) }),
    ),
  }),
  part('compact', {}),
  part('log', { holding: z.optional(texts), digests: z.optional(texts) }),
  part('blob', {}),
  part('marker', {}),
  part('leftover', { holding: maybeText, mayBeFolder: z.optional(z.boolean()) }),
  part('worktree', {
    within: text,
    branch: text,
    host: maybeText,
    marker: z.optional(z.object({ file: text, token: maybeText })),
    gitFolder: maybeText,
    givenUp: z.optional(texts),
  }),
]);

/** Parsing drops a field that the schema lacks, so this does not compile unless it has them all. */
type WithEveryField<Parsed> = Required<Parsed> extends Required<Part> ? Part : never;

export const partSchema: z.ZodMiniType<WithEveryField<z.infer<typeof anyPart>>> = anyPart;

const renewedFile = { path: text, olderByMs: z.optional(z.number()) };

export const renewalSchema = z.object({
  touch: z.optional(z.boolean()),
  append: z.optional(z.array(z.object({ ...renewedFile, line: text }))),
  stamp: z.optional(z.array(z.object({ ...renewedFile, key: text }))),
});

import * as z from 'zod/mini';

// Parts are plain data, because `trash.json` stores them and a later release must act on them.

/** A lock that is a folder, made with `mkdir` and taken over once it is `staleMs` old. */
const folderLock = z.object({ style: z.literal('folder'), staleMs: z.number() });
const lock = folderLock;

/**
 * Picks the records whose every named field has one of the given values. A field is a dotted path;
 * `$value` is the record itself, and `$key` its name in an object. A field that starts with `#` is
 * matched by the SHA-256 of its text, so that a cleanup tombstone can name a prompt without holding it.
 */
const selector = z.record(z.string(), z.array(z.string()));

const sharedRecords = {
  path: z.string(),
  where: selector,
  /** The field whose number or date puts restored records in order. */
  orderBy: z.optional(z.string()),
  lock: z.optional(lock),
};

/** Picks the rows that pass every test. A table or column that the database lacks picks none. */
const rowSelector = z.object({
  table: z.string(),
  where: z.record(z.string(), z.array(z.nullable(z.union([z.string(), z.number()])))),
  /** Columns that must hold a text. */
  containing: z.optional(z.record(z.string(), z.string())),
});

/** The cell of a database that holds a JSON document. */
const cell = z.object({
  table: z.string(),
  column: z.string(),
  keyColumn: z.string(),
  key: z.string(),
});

export const partSchema = z.discriminatedUnion('kind', [
  /** A file or folder of this session alone. */
  z.object({ kind: z.literal('owned'), path: z.string() }),
  /** Lines of a shared JSONL file. */
  z.object({ kind: z.literal('lines'), ...sharedRecords }),
  /** Items of the array or object found at the keys `at` in a shared JSON file. */
  z.object({
    kind: z.literal('entries'),
    ...sharedRecords,
    at: z.array(z.string()),
    cell: z.optional(cell),
    /** The keys of lists that exclude this one; `*` is any key. What stands in one is not put back. */
    rivals: z.optional(z.array(z.array(z.string()))),
  }),
  /** Rows of a shared SQLite database. */
  z.object({
    kind: z.literal('rows'),
    path: z.string(),
    /** Parents before their children. A table may be named more than once. */
    tables: z.array(rowSelector),
    /** They are the conversation, not an index of it: refuse a restore that has no table for them. */
    essential: z.optional(z.boolean()),
  }),
  /** A database whose free pages, WAL and full-text indexes a purge clears. `rows` imply it. */
  z.object({ kind: z.literal('compact'), path: z.string() }),
  /** Lines of a log that only a purge removes: those holding one of some ids, or with a `lineDigest`. */
  z.object({
    kind: z.literal('log'),
    path: z.string(),
    holding: z.optional(z.array(z.string())),
    digests: z.optional(z.array(z.string())),
  }),
  /** A file that other sessions may use too. */
  z.object({ kind: z.literal('blob'), path: z.string() }),
  /** An empty file that tells the agent that the session is deleted. */
  z.object({ kind: z.literal('marker'), path: z.string() }),
  /** A file that only a purge removes, and only while it still holds the text `holding`. */
  z.object({ kind: z.literal('leftover'), path: z.string(), holding: z.optional(z.string()) }),
]);

/** `olderByMs` keeps copies of one session in order, where the agent resumes the newest. */
const renewedFile = { path: z.string(), olderByMs: z.optional(z.number()) };

/** What keeps the agent's own clean-up from sweeping a session that has just been restored. */
export const renewalSchema = z.object({
  /** Give every restored file and folder the present time. */
  touch: z.optional(z.boolean()),
  /** Lines to add to restored files. `{now}` stands for the present time, in ISO 8601. */
  append: z.optional(z.array(z.object({ ...renewedFile, line: z.string() }))),
  /** For JSON, which cannot be appended to: the first date named `key` becomes the present time. */
  stamp: z.optional(z.array(z.object({ ...renewedFile, key: z.string() }))),
});

export type Part = z.infer<typeof partSchema>;
export type PartOf<K extends Part['kind']> = Extract<Part, { kind: K }>;
export type AgentLock = z.infer<typeof lock>;
export type Selector = z.infer<typeof selector>;
export type RowSelector = z.infer<typeof rowSelector>;
export type Renewal = z.infer<typeof renewalSchema>;

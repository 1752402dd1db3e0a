import * as z from 'zod/mini';

// Parts are plain data, because `trash.json` stores them and a later release must act on them.

/** A lock that is a folder, made with `mkdir` and taken over once it is `staleMs` old. */
const folderLock = z.object({ style: z.literal('folder'), staleMs: z.number() });
/**
 * `<file>.lock`, which names its holder's pid and host. It is taken over only from a dead process of
 * this host, and only while holding `<file>.lock.recovery`.
 */
const ownerFileLock = z.object({ style: z.literal('owner-file') });
/**
 * The file's name with the extension `.lock`, which names a pid and is touched while it is held. It is
 * taken over once that process is dead, or it is `staleMs` old.
 */
const heartbeatFileLock = z.object({ style: z.literal('heartbeat-file'), staleMs: z.number() });
const lock = z.discriminatedUnion('style', [folderLock, ownerFileLock, heartbeatFileLock]);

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

/** The members, at any depth below the keys `at`, whose value is a record's key. */
const pointers = z.object({ at: z.array(z.string()), clear: z.enum(['null', 'remove']) });

export const partSchema = z.discriminatedUnion('kind', [
  /** A file or folder of this session alone. The first one's `lock` is held while they all move. */
  z.object({
    kind: z.literal('owned'),
    path: z.string(),
    /** A relative may write this path too, and its version then stands. */
    yielding: z.optional(z.boolean()),
    /** Where another tool had moved it. A delete takes it from there, and a restore puts it at `path`. */
    foundAt: z.optional(z.string()),
    lock: z.optional(lock),
  }),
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
  /** The member of a shared JSON object that is the session itself. Its pointers go in the same write. */
  z.object({
    kind: z.literal('record'),
    path: z.string(),
    lock: z.optional(lock),
    at: z.array(z.string()),
    key: z.string(),
    /** The fields that tell it from a later record with the same key. */
    identity: z.record(z.string(), z.string()),
    /** Dotted paths of fields that forbid a delete while they are set. */
    heldBy: z.array(z.string()),
    pointers: z.array(pointers),
    /** The field that a restore sets to the present time, in ISO 8601. */
    renew: z.optional(z.string()),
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
  /** Rows of a PostgreSQL database. `path` is the file that configures it, and is never touched. */
  z.object({
    kind: z.literal('postgres'),
    path: z.string(),
    /** Its `databaseId`. The DSN is never stored: the agent's `dsnOf` gives it when it is needed. */
    database: z.string(),
    /** The row that is the session itself. The last three fields are as in a `record`. */
    main: z.object({
      table: z.string(),
      column: z.string(),
      key: z.string(),
      identity: z.record(z.string(), z.string()),
      heldBy: z.array(z.string()),
      renew: z.optional(z.string()),
    }),
    /** Parents before their children. A table or column that the database lacks picks none. */
    tables: z.array(
      z.object({
        table: z.string(),
        column: z.string(),
        values: z.array(z.string()),
        /** Its rows are pointers, and return only where the row with this key is missing or points nowhere. */
        slotColumns: z.optional(z.array(z.string())),
      }),
    ),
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
  /** A git worktree and its branch, which only a purge removes. */
  z.object({
    kind: z.literal('worktree'),
    path: z.string(),
    /** The folder at the top of the repository that it must lie directly in. */
    within: z.string(),
    branch: z.string(),
    /** The only host that may remove it. With none on record, no host may. */
    host: z.optional(z.string()),
    /** The JSON file in its git folder whose `token` proves whose it is. */
    marker: z.optional(z.object({ file: z.string(), token: z.optional(z.string()) })),
    /** Its git folder, which outlasts a move. */
    gitFolder: z.optional(z.string()),
    /** Set by a purge: the ids of the unsaved work that the person has given up. */
    givenUp: z.optional(z.array(z.string())),
  }),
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

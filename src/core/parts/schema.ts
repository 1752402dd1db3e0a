import * as z from 'zod/mini';

// Parts are plain data, because `trash.json` stores them and a later release must act on them.

/** A lock that is a folder, made with `mkdir` and taken over once it is `staleMs` old. */
const folderLock = z.object({ style: z.literal('folder'), staleMs: z.number() });
const lock = folderLock;

/**
 * Picks the records whose every named field has one of the given values. A field is a dotted path;
 * `$value` is the record itself, and `$key` its name in an object.
 */
const selector = z.record(z.string(), z.array(z.string()));

const sharedRecords = {
  path: z.string(),
  where: selector,
  /** The field whose number or date puts restored records in order. */
  orderBy: z.optional(z.string()),
  lock: z.optional(lock),
};

export const partSchema = z.discriminatedUnion('kind', [
  /** A file or folder of this session alone. */
  z.object({ kind: z.literal('owned'), path: z.string() }),
  /** Lines of a shared JSONL file. */
  z.object({ kind: z.literal('lines'), ...sharedRecords }),
  /** Items of the array or object found at the keys `at` in a shared JSON file. */
  z.object({ kind: z.literal('entries'), ...sharedRecords, at: z.array(z.string()) }),
  /** A file that other sessions may use too. */
  z.object({ kind: z.literal('blob'), path: z.string() }),
  /** An empty file that tells the agent that the session is deleted. */
  z.object({ kind: z.literal('marker'), path: z.string() }),
  /** A file that only a purge removes, and only while it still holds the text `holding`. */
  z.object({ kind: z.literal('leftover'), path: z.string(), holding: z.optional(z.string()) }),
]);

/** What keeps the agent's own clean-up from sweeping a session that has just been restored. */
export const renewalSchema = z.object({
  /** Give every restored file and folder the present time. */
  touch: z.optional(z.boolean()),
});

export type Part = z.infer<typeof partSchema>;
export type PartOf<K extends Part['kind']> = Extract<Part, { kind: K }>;
export type AgentLock = z.infer<typeof lock>;
export type Selector = z.infer<typeof selector>;
export type Renewal = z.infer<typeof renewalSchema>;

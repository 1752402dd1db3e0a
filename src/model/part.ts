import type { JsonObject } from '../system/json';

// Parts are plain data, because `trash.json` stores them and a later release must act on them.

/** The lock that an agent takes on one of its files, and that we therefore take too. */
export type AgentLock =
  /** A folder, made with `mkdir` and taken over once it is `staleMs` old. */
  | { style: 'folder'; staleMs: number }
  /**
   * `<file>.lock`, which names its holder's pid and host. It is taken over only from a dead process
   * of this host, and only while holding `<file>.lock.recovery`.
   */
  | { style: 'owner-file' }
  /**
   * The file's name with the extension `.lock`, which names a pid and is touched while it is held.
   * It is taken over once that process is dead, or it is `staleMs` old.
   */
  | { style: 'heartbeat-file'; staleMs: number };

/**
 * Picks the records whose every named field has one of the given values. A field is a dotted path;
 * `$value` is the record itself, and `$key` its name in an object. A field that starts with `#` is
 * matched by the SHA-256 of its text, so that a pending cleanup can name a prompt without holding it.
 */
export type Selector = Record<string, string[]>;

/** Picks the rows that pass every test. A table or column that the database lacks picks none. */
export interface RowSelector {
  table: string;
  where: Record<string, (string | number | null)[]>;
  /** Columns that must hold a text. */
  containing?: Record<string, string>;
  /** Spares a row while one of these columns, in any row, holds the value of its first `where` column. */
  unlessIn?: { table: string; column: string }[];
}

interface SharedRecords {
  where: Selector;
  /** The field whose number or date puts restored records in order. */
  orderBy?: string;
  lock?: AgentLock;
}

/** A record or a row that is the session itself. */
interface MainRecord {
  key: string;
  /** The fields that tell it from a later one with the same key. */
  identity: Record<string, string>;
  /** Dotted paths of fields that forbid a delete while they are set. */
  heldBy: string[];
  /** The field that a restore sets to the present time, in ISO 8601. */
  renew?: string;
}

/** The fields of each kind of part, besides its `path`. */
interface PartFields {
  /** A file or folder of this session alone. */
  owned: {
    /** A fork may write this path too while it is in the trash. A restore then keeps the fork's. */
    yielding?: boolean;
    /** Where another tool had moved it. A delete takes it from there; a restore puts it at `path`. */
    foundAt?: string;
    /** The main file's is held while all of the session's files move. */
    lock?: AgentLock;
  };
  /** Lines of a shared JSONL file. */
  lines: SharedRecords;
  /** Items of the array or object found at the keys `at` in a shared JSON file. */
  entries: SharedRecords & {
    at: string[];
    /** Set when the JSON is in a cell of the SQLite database at `path`. */
    cell?: { table: string; column: string; keyColumn: string; key: string };
    /** The keys of lists that exclude this one; `*` is any key. What stands in one is not put back. */
    rivals?: string[][];
  };
  /** The member of a shared JSON object that is the session itself. */
  record: MainRecord & {
    lock?: AgentLock;
    at: string[];
    /** The members, at any depth below `at`, whose value is its key. They go in the same write. */
    pointers: { at: string[]; clear: 'null' | 'remove' }[];
  };
  /** Rows of a shared SQLite database. */
  rows: {
    /** Parents before their children. A table may be named more than once. */
    tables: RowSelector[];
    /** They are the conversation, not an index of it: refuse a restore that has no table for them. */
    essential?: boolean;
  };
  /** Rows of a PostgreSQL database. `path` is the file that configures it, and is never touched. */
  postgres: {
    /** Its `databaseId`. The DSN may hold a password, and so is never stored. */
    database: string;
    main: MainRecord & { table: string; column: string };
    /** Parents before their children. A table or column that the database lacks picks none. */
    tables: {
      table: string;
      column: string;
      values: string[];
      /** Its rows are pointers, and return only where the row with this key is missing or empty. */
      slotColumns?: string[];
    }[];
  };
  /** A database whose free pages, WAL and full-text indexes a purge clears. `rows` imply it. */
  compact: object;
  /** Lines of a log that only a purge removes: those holding one of some ids, or with a `lineDigest`. */
  log: { holding?: string[]; digests?: string[] };
  /** A file that other sessions may use too. */
  blob: object;
  /** An empty file that tells the agent that the session is deleted. */
  marker: object;
  /**
   * A file that only a purge removes, and only while it still holds the text `holding`. Format 1
   * fixes this name, which has nothing to do with a session's leftovers.
   */
  leftover: { holding?: string; mayBeFolder?: boolean };
  /** A git worktree and its branch, which only a purge removes. */
  worktree: {
    /** The folder at the top of the repository that it must lie directly in. */
    within: string;
    branch: string;
    /** The only host that may remove it. With none on record, no host may. */
    host?: string;
    /** The JSON file in its git folder whose `token` proves whose it is. */
    marker?: { file: string; token?: string };
    /** Its git folder, which outlasts a move. */
    gitFolder?: string;
    /** Set by a purge: the ids of the unsaved work that the person has given up. */
    givenUp?: string[];
  };
}

export type PartOf<K extends keyof PartFields> = { kind: K; path: string } & PartFields[K];
export type Part = { [K in keyof PartFields]: PartOf<K> }[keyof PartFields];

/** What keeps an agent's sweep from taking a session that is pinned, or has just been restored. */
export interface Renewal {
  /** Give every file and folder the present time. */
  touch?: boolean;
  /**
   * Lines to add to files. `{now}` stands for the present time, in ISO 8601. `olderByMs` keeps the
   * copies of one session in order, where the agent resumes the newest.
   */
  append?: { path: string; olderByMs?: number; line: string }[];
  /** For JSON, which cannot be appended to: the first date named `key` becomes the present time. */
  stamp?: { path: string; olderByMs?: number; key: string }[];
  /** Broken files to rename with a `suffix`: on finding one, the sweep removes this session too. */
  setAside?: { path: string; suffix: string }[];
}

/** A change in place that is whole or not there at all, and so needs no journal. */
export type Edit =
  /** A line at the end of a JSONL file. Unless `create` is set, the file must hold something. */
  | { kind: 'append'; path: string; line: string; create?: boolean }
  /** New values in the rows of a SQLite table that have these keys. */
  | {
      kind: 'update';
      path: string;
      table: string;
      set: Record<string, string | number>;
      where: Record<string, string>;
    };

/** How one file is made smaller. */
export type Slimming =
  /** A JSONL file. `slim` gives a record's smaller form, if it has one. */
  | { path: string; slim: (record: JsonObject) => JsonObject | undefined }
  /** The text that takes a whole file's place. */
  | { path: string; text: string };

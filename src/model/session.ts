import type { JsonObject } from '../system/json';
import type { Part, PartOf } from './part';
import type { Remaining } from './result';

// A session as its agent describes it. What callers see of it is in `result.ts`.

export interface StoredSession {
  sessionId: string;
  /** As the store has it. The core makes it safe to show, and names a session that has none. */
  title: string | undefined;
  cwd: string | null;
  /** Milliseconds since 1970. */
  updatedAt: number;
  bytes: number;
  /** Its main file, folder or database. With the id, this is unique. */
  location: string;
  /** Further folders that it was used in. While one of them exists, its project is not gone. */
  usedIn?: string[];
  /** Other names that select its project, besides the cwd. */
  projectNames?: string[];
  labels?: string[];
  /** The git branch that it last recorded. */
  branch?: string;
  /**
   * All of its transcript was read, and nothing was said in it. A damaged session is not empty.
   * Clean Up also asks the agent's `holdsWork`.
   */
  empty?: boolean;
  /**
   * Its id or its parent could not be read, so it may be part of a session that is pinned or still
   * used. It is listed, but never suggested.
   */
  isUnidentified?: boolean;
  /** Its agent makes it before anything is said. While it is empty and in use, it is not listed. */
  isPlaceholder?: boolean;
  /** It is not the person's, and is never shown or changed. Records with its id are spared. */
  hidden?: boolean;
  /** When its agent will remove it by itself, and how far off that is after a renewal. */
  sweep?: { at: number; periodMs: number };
  /** Equal in sessions that hold copies of one conversation. */
  lineage?: string;
  forkedFrom?: string;
  /** The sessions whose files it, or one of its subagents, cannot resume without. */
  dependsOn?: string[];
  /** Set on a subagent that is stored as a session. Its parent's footprint must include its own. */
  parentId?: string;
  /** The git worktree that the agent made for it. Its footprint must include this part. */
  worktree?: PartOf<'worktree'>;
}

/** All that a delete takes. */
export interface Footprint {
  /** The part that holds the conversation comes first. */
  parts: Part[];
  subagents?: string[];
  todos?: number;
  /** What is the session's, but cannot be taken now. The delete's outcome names it. */
  left?: Remaining[];
  /** Why it must not be deleted now, though its parts are known. */
  refusal?: string;
}

/** What an agent's own delete left of a session. */
export interface Leftovers {
  /** As it would be listed, with the location that it would have. */
  session: StoredSession;
  /** Another tool has moved its conversation aside, and a restore makes it live again. */
  isBackup: boolean;
  /** Its prompts are among them, and nothing shows that the person wanted the session gone. */
  holdsPrompts: boolean;
  footprint: Footprint;
}

/** A session in the trash, as its agent may read it. Paths are those that it had in the store. */
export interface TrashedSession extends Pick<
  StoredSession,
  'sessionId' | 'cwd' | 'location' | 'lineage' | 'forkedFrom'
> {
  subagents: string[];
  /** The files and folders that moved to the trash. */
  ownFiles: string[];
  /** Those that stayed, since other sessions may use them. The trash has a copy. */
  sharedFiles: string[];
  /** The SQLite databases that it had rows in. */
  databases: string[];
  /** The tables of one of them that its delete looked in. */
  tablesOf(database: string): string[];
  serverRows?: PartOf<'postgres'>;
  /** Where the trash keeps what stood at this path. */
  locate: (original: string) => string | undefined;
  /**
   * The rows that its delete took from one of `databases`, or from the `path` of `serverRows`. Of a
   * table that sessions share, those that were saved along with it.
   */
  savedRows(database: string, table: string): AsyncIterable<JsonObject>;
  /** The lines or entries that its delete took from a shared JSONL or JSON file. */
  savedRecords(file: string): AsyncIterable<JsonObject>;
}

/** Where a session's text stands outside its footprint. */
export interface Traces {
  /** For the purge to remove. A pending cleanup may store them, so they must hold no text. */
  parts: Part[];
  /** What holds its text, or may, and is not ours to remove. */
  remaining: Remaining[];
  /** The places whose search failed. */
  unsearched: Remaining[];
}

/** The sessions that a purge leaves. */
export interface Survivors<S> {
  live: readonly S[];
  /** A redaction asks, so the store still has the sessions in question, though `live` does not. */
  areInStore?: boolean;
  /** Reads the other sessions in the trash. */
  trashed(): Promise<TrashedSession[]>;
  /** False if `trashed` lacks some, whose tombstone or payload cannot be read. */
  isTrashKnown(): Promise<boolean>;
}

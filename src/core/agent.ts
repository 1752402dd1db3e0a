import type { Stats } from 'node:fs';
import type { Environment, Variables } from '../system/environment';
import type { ProcessInfo } from '../system/processes';
import type { Message, Resumption, Source } from './conversation';
import type { Edit } from './parts/edits';
import type { SavedRow } from './parts/rows/saved-rows';
import type { Part, PartOf, Renewal } from './parts/schema';
import type { Activity, Remaining } from './results';

// Agents describe, the core acts: nothing behind this interface changes an agent's store.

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
  /** Other names that select its project, besides the cwd. */
  projectNames?: string[];
  labels?: string[];
  /** All of it was read, and nothing was said in it. A damaged session is not empty. */
  empty?: boolean;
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

export interface Scan {
  /** Reports something that cannot be read. The listing goes on. */
  warn: (message: string) => void;
  /** As `warn`, for a whole store. No shared blob is removed while its sessions are unknown. */
  missStore: (message: string) => void;
  /** Calls `read` only if the file has changed since an earlier listing. The value must be JSON. */
  remember: <T>(file: string, stats: Stats, read: () => T) => T;
  rememberAsync: <T>(file: string, stats: Stats, read: () => Promise<T>) => Promise<T>;
}

export interface Holder {
  /** How people know it, such as "Claude Code (pid 4242)". */
  description: string;
  process?: ProcessInfo;
  /** How to end it; `file` creates one that the agent watches for. Absent when it cannot be ended, or serves other sessions too. */
  stop?:
    | { by: 'signal' }
    | { by: 'file'; path: string }
    | { by: 'command'; program: string; args: string[]; variables: Variables };
  /** What to close by hand, when `force` must not go ahead while it runs. */
  closeInstead?: string;
  /** It is the editor that we run in, which gives the session up if asked for this resource. */
  handOver?: { resource: string };
}

export interface Usage {
  activity: Exclude<Activity, 'closed'>;
  holders: Holder[];
}

export interface Footprint {
  /** The session's main file comes first. */
  parts: Part[];
  renewal?: Renewal;
  subagents?: string[];
  todos?: number;
}

/** What is left of a session that its agent no longer lists. Its location is where it would be. */
export interface Stray extends StoredSession {
  /** `backup`: another tool has moved its conversation aside, and a restore makes it live again. */
  kind: 'leftover' | 'backup';
  footprint: Footprint;
}

/** A session in the trash, as its agent may read it. */
export interface TrashedSession extends Pick<
  StoredSession,
  'sessionId' | 'cwd' | 'location' | 'lineage' | 'forkedFrom'
> {
  subagents: string[];
  parts: Part[];
  /** Parts that stayed, because they lie behind a link out of the store. */
  unreached: string[];
  /** Where the trash keeps what stood at this path. */
  locate(original: string): string | undefined;
  /** The rows that its delete took from a database. */
  savedRows(database: string, table: string): AsyncIterable<SavedRow>;
}

/** What a session leaves in the store besides its footprint. */
export interface Residue {
  /** For the purge to remove. A cleanup tombstone may store them, so they must hold no text. */
  parts: Part[];
  /** What holds its text, or may, and is not ours to remove. */
  remaining: Remaining[];
}

export interface Survivors<S> {
  live: readonly S[];
  /** Reads the other sessions in the trash. */
  trashed(): Promise<TrashedSession[]>;
}

/** A request that may come from inside an agent's session. */
export interface Caller {
  /** What the client sent along with a tool call. */
  meta?: Record<string, unknown>;
}

export interface StoreReport {
  path: string;
  /** Anything that the person should know, such as a version that we have not seen. */
  notes: string[];
}

/** A file for whose sake the agent's own clean-up would destroy others. */
export interface Hazard {
  path: string;
  /** Added to its name, it makes the agent overlook the file. */
  suffix: string;
}

export interface Agent<S extends StoredSession = StoredSession> {
  readonly id: string;
  readonly name: string;
  /** It removes old sessions by itself, so that its sessions can have a `sweep`. */
  readonly sweeps?: boolean;
  /** Every part lies below one of these, or is one that is a file. A final `*` stands for the rest of a folder's name. */
  roots(): string[];
  /** The stores in whose top folder a hidden trash is safe from the agent's scans and sweeps. */
  trashHosts?(): string[];
  /** The stores that exist. */
  stores(sessions: readonly S[]): Promise<StoreReport[]>;
  /** The DSN of a `postgres` part's database, if its configuration still names that one. */
  dsnOf?(database: string): string | undefined;
  /** The folders whose entries change when the list or a session's activity does. */
  watched(): Promise<string[]>;
  list(scan: Scan): Promise<S[]>;
  /** Some of the sessions of these projects, if they can be found much sooner than by `list`. */
  glimpse?(folders: readonly string[], scan: Scan): Promise<S[]>;
  /** The sessions that the last `list` left out as not the person's. A purge spares records with their ids. */
  hiddenIds?(): string[];
  /** Leaves out the sessions that are closed. */
  usage(sessions: readonly S[]): Promise<Map<S, Usage>>;
  /** The session that a request comes from, by its `meta`, our variables or our ancestors' pids. */
  callerSessionId?(caller: Caller, ancestors: readonly number[]): Promise<string | undefined>;
  /** One for each target. A target may own alone what it shares only with earlier targets. */
  footprints(targets: readonly S[], live: readonly S[]): Promise<Footprint[]>;
  /** Its conversation, oldest first and streamed. What is damaged is passed over. */
  messages?(source: Source<S>): AsyncIterable<Message>;
  /** What else a search covers: its subagents' conversations, and tool output in files of its own. */
  sideMessages?(source: Source<S>): AsyncIterable<Message>;
  resumption?(session: S): Promise<Resumption>;
  /** What its own rename would write to a closed session. With none, the name is our label. */
  renaming?(session: S, title: string): Promise<Edit[]>;
  /** Never with an id that a running process may have open. */
  strays?(live: readonly S[]): Promise<Stray[]>;
  /** Asked once a restore has put these files back. The core renames what it gives. */
  hazards?(restored: readonly string[]): Promise<Hazard[]>;
  /** One for each purged session, asked while its payload still exists. */
  residue?(purged: readonly TrashedSession[], survivors: Survivors<S>): Promise<Residue[]>;
  /** Why a purge's removal of this part would not last now. It is then repeated until it does. */
  unsettled?(part: Part): Promise<{ reason: string; leaveUntouched?: boolean } | undefined>;
  /** Those of the blobs that a live session uses. Without this hook, blobs are never removed. */
  blobsInUse?(blobs: readonly string[], live: readonly S[]): Promise<Set<string>>;
}

export interface AgentSetup {
  env: Environment;
  /** The further stores that the person has configured for an agent. */
  extraRoots: (agentId: string) => string[];
}

export type AgentFactory = (setup: AgentSetup) => Agent;

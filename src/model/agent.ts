import type { Stats } from 'node:fs';
import type { Environment } from '../system/environment';
import type { JsonObject } from '../system/json';
import type { Known, Unknown } from '../system/look';
import type { ProcessSnapshot } from '../system/processes/snapshot';
import type { InUse } from './activity';
import type { Conversation, Message, Resumption, Source } from './message';
import type { Carrying, FolderMove, Relinker } from './moving';
import type { Edit, Part, Renewal, Slimming } from './part';
import type { Remaining, StoreReport } from './result';
import type {
  Footprint,
  Leftovers,
  StoredSession,
  Survivors,
  Traces,
  TrashedSession,
} from './session';

// An agent as the core sees it. The kit builds one from a description, and none changes a store.

export interface Agent<S extends StoredSession = StoredSession> {
  readonly id: string;
  readonly name: string;
  readonly stores: Stores<S>;
  /** With `projects`, only the sessions there that can be found much sooner than all of them. */
  list(
    memory: ListingMemory,
    projects?: readonly string[],
  ): Promise<{ sessions: S[]; gaps: Gap[] }>;
  /** Leaves out the sessions that are known to be closed. */
  activity(sessions: readonly S[]): Promise<Map<S, InUse>>;
  /** If only sessions among the targets use a file, the last of them takes it. */
  footprints(
    targets: readonly S[],
    live: readonly S[],
    options?: FootprintOptions,
  ): Promise<Map<S, Known<Footprint>>>;
  conversation(source: Source<S>): Promise<Conversation>;
  /** The same messages for a search: in any order, and without most of those that the sieve rejects. */
  sift(source: Source<S>): AsyncIterable<Message>;
  /** The JSONL file that holds all that `sift` gives for a live session, if it is known to be one. */
  soleFileOf?(session: S): Promise<string | undefined>;
  /** Whether a session whose transcript is empty has anything among its parts that someone may miss. */
  holdsWork(source: Source<S> & { live: S }, parts: readonly Part[]): Promise<Known<boolean>>;
  /** `seenStores` may have sessions too, though nothing names those stores now. */
  leftovers(live: readonly S[], seenStores: readonly string[]): Promise<Known<Leftovers[]>>;
  /** Asked while the payloads still exist. */
  traces(
    purged: readonly TrashedSession[],
    survivors: Survivors<S>,
  ): Promise<Map<TrashedSession, Traces>>;
  readonly can: Capabilities<S>;
  /** The agent with the stores that it had at an earlier delete too. Itself, if they are the same. */
  in(setting: Setting): Agent<S>;
}

export interface FootprintOptions {
  /** As if the other targets stayed, so that a session's size does not depend on its company. */
  eachAlone?: boolean;
}

/** All of an agent's stores, whether they exist or not. */
export interface Stores<S> {
  /** Their top folders, in which a hidden trash is safe from the agent's scans and sweeps. */
  folders: string[];
  /**
   * The write boundary: every part lies below one of these, or is one that is a file. A final `*`
   * stands for the rest of a folder's name.
   */
  boundary: string[];
  /** The PostgreSQL databases inside the boundary. They may hold passwords, so never store them. */
  dsns: string[];
  /** The variables that lead to them, if their values are paths. */
  variables: Setting['variables'];
  /** The files that change, and the folders whose entries do, when the list or a session's activity changes. */
  watched(): Promise<string[]>;
  /** The files and folders in which a session's text may stand. */
  scanned(): Promise<string[]>;
  reports(sessions: readonly S[]): Promise<StoreReport[]>;
  /** What a delete records of the store that holds this location. */
  setting(location: string): Setting;
}

/** What leads to an agent's stores. Tombstones keep it, so it holds only paths. */
export interface Setting {
  /** The one that held the session. */
  store: string;
  /** The user's. It tells that the registry has been copied to another user since. */
  home?: string;
  /** `null` stands for a variable that was not set. */
  variables: Record<string, string | null>;
  tmpdir: string;
  extraRoots: string[];
}

/** What only some agents can do, or need. */
export interface Capabilities<S> {
  resume?(session: S): Resumption | Promise<Resumption>;
  /** What its own rename would write to a closed session. With no edits, the name is our label. */
  rename?(session: S, title: string): Edit[] | Promise<Edit[]>;
  /** Its sessions still resume once text in them has been overwritten at the same length. */
  redact?: Redaction;
  /** How each of a closed session's own files can be made smaller, without any word that was said. */
  shrink?(session: S, files: readonly string[]): Promise<Slimming[]>;
  /** Its sessions can follow their project to another folder. */
  relink?: (move: FolderMove) => Relinker<S>;
  /** Its sessions can be packed, and unpacked on another machine. */
  carry?: Carrying;
  /**
   * It sweeps old sessions. Builds a function, for one batch, that says how to keep the session with
   * these files from the sweep. Only `afterRestore` may it set other files aside.
   */
  expire?(occasion?: {
    afterRestore: boolean;
  }): (files: readonly string[]) => Renewal | Promise<Renewal>;
  /** The settings that turn that sweep off, one for each store that has its own. */
  stopSweep?: SettingChange[];
  /** The id of the session that a request comes from. `ancestors` are our parents' pids. */
  identifyCaller?(
    caller: Caller,
    ancestors: readonly number[],
  ): string | undefined | Promise<string | undefined>;
  /**
   * Its sessions share files. Gives those that a live one uses, also one behind a link that the
   * listing has skipped. Without this, none is removed.
   */
  shareFiles?(files: readonly string[], live: readonly S[]): Promise<Set<string>>;
  /**
   * A running agent may write back what a purge removes, or be blocked while it is removed. Says why
   * this removal must wait until the agent has quit, if it must.
   */
  postpone?(removal: Removal): Promise<Postponement | undefined>;
  /** Its forks cannot resume without their source, and so have `dependsOn`. */
  forksNeedSource?: boolean;
  /**
   * A running or newer agent may undo or ignore what a restore puts back. Names the paths of the
   * parts that must stay in the trash for now. If the conversation's is one, the restore is refused.
   */
  holdBack?(session: TrashedSession): Promise<Remaining[]>;
}

export interface Redaction {
  /**
   * A provider refuses a signed block that was edited, and the session could never go on. Asked of each
   * JSON object around a secret, with the keys that lead from it to the secret. It says how the signed
   * block goes, or `leave` if that is not safe either.
   */
  unseal(object: JsonObject, keys: JsonKeys): Unsealing[] | 'leave';
  /** Asked of the lines after an unsealed one, until it says `end`: what ties each to the block that has gone. */
  release?(record: JsonObject): Unsealing[] | 'end';
  /** A rewind would write this file into the project. */
  isFileBackup?(file: string): boolean;
}

export type JsonKeys = readonly (string | number)[];

/** What replaces the object `at` these keys, or which of its members go. The journal keeps it, so it holds no text. */
export type Unsealing = { at?: JsonKeys } & ({ replacement: JsonObject } | { drop: string[] });

/** A value for the member at `keys` of a JSON file of the agent's settings. */
export interface SettingChange {
  path: string;
  keys: string[];
  value: number | boolean;
}

export interface Removal {
  path: string;
  /** It locks the file for long, as a vacuum does. */
  isSlow: boolean;
}

export interface Postponement {
  reason: string;
  /** Otherwise the removal is made now too, and repeated later. */
  leaveUntouched?: boolean;
}

/** Something that a listing could not see. No session may be taken for absent from there. */
export interface Gap extends Unknown {
  /** A link that is not followed, a file or folder, a whole store, or all that the agent has. */
  extent: 'link' | 'place' | 'store' | 'everything';
}

export type FileVersion = Pick<Stats, 'size' | 'mtimeMs' | 'ctimeMs'>;

/** What earlier listings read from each file. The values must be JSON. */
export interface ListingMemory {
  recall(key: string, version: FileVersion): { value: unknown } | undefined;
  keep(key: string, version: FileVersion, value: unknown): void;
}

/** A request that may come from inside an agent's session. */
export interface Caller {
  /** What the client sent along with a tool call. */
  meta?: Record<string, unknown>;
}

export interface AgentSetup {
  env: Environment;
  processes: ProcessSnapshot;
  /** The further stores that the person has configured, by agent. */
  extraRoots: Readonly<Record<string, string[]>>;
  /** Stores of this agent that neither `env` nor `extraRoots` need name. */
  otherStores?: readonly string[];
}

/** An agent lasts for one operation, so that changed settings apply at once. */
export type AgentFactory = (setup: AgentSetup) => Agent;

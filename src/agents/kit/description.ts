import type { Holder, InUse } from '../../model/activity';
import type { Capabilities } from '../../model/agent';
import type { Message, Source } from '../../model/message';
import type { Part } from '../../model/part';
import type { StoreReport } from '../../model/result';
import type { Footprint, StoredSession, Survivors, TrashedSession } from '../../model/session';
import type { Environment } from '../../system/environment';
import type { Look } from '../../system/look';
import type { ProcessSnapshot } from '../../system/processes/snapshot';
import type { Scan } from './scan';

// What an agent's folder has to say. Each function deals with one store, and only ever reads.

export interface Store {
  /** Like `~/.claude`. It need not exist. */
  folder: string;
  /** `main` is the one that the agent would use if it were started here. */
  origin: 'main' | 'other' | 'configured';
  /** `folder`, and the other stores that reach the same sessions through a link. */
  twins: string[];
  env: Environment;
  processes: ProcessSnapshot;
  /** Set if it keeps sessions in a PostgreSQL database. */
  dsn?: string;
}

export interface SessionIn<St extends Store = Store> extends StoredSession {
  store: St;
  /** On a session that is gone: where another tool has put its transcript. */
  backupAt?: string;
  /** On a session that is gone: see `Leftovers.holdsPrompts`. */
  holdsPrompts?: boolean;
}

export interface AgentDescription<S extends SessionIn> {
  id: string;
  name: string;
  store: StoreDescription<S>;
  /** Read through `scan`, which remembers what has not changed and records what cannot be seen. */
  list(store: S['store'], scan: Scan): Promise<S[]>;
  /** Builds a function that is called for each session of a batch in turn. */
  footprints(batch: Batch<S>): FootprintFinder<S> | Promise<FootprintFinder<S>>;
  /** A session with no sign is closed. If this throws, all of them are `unknown`. */
  signsOfUse(store: S['store'], sessions: readonly S[]): Promise<Sign<S>[]>;
  /** Where else the text of purged sessions may stand. */
  traces(purge: Purge<S>): TraceRule[];
  /** Its conversation, oldest first and streamed. JSONL is read with `recordsOf`. */
  messages(source: Source<S>): AsyncIterable<Said>;
  /** Its subagents, and the output and pastes that have files of their own. Listing them reads none. */
  asides(source: Source<S>): AsyncIterable<Aside> | Iterable<Aside>;
  /**
   * The file, if `messages` reads one JSONL file that is only ever appended to, and can begin at any
   * of its records. The end of a large one then opens at once.
   */
  plainTranscript?(source: Source<S>): string | undefined;
  /** A live session's JSONL file, if it has no asides. A search then rules the session out faster. */
  soleFileOf?: (session: S) => Promise<string | undefined>;
  /**
   * For a session that is listed as `empty`: whether it has prompts, command output, uploads or file
   * backups elsewhere. Its `asides` are looked at anyway.
   */
  holdsWork?(session: S, parts: readonly Part[]): Promise<boolean>;
  /** Left out if nothing outside a session's transcript has its id. */
  leftovers?: LeftoversDescription<S>;
  /** `stores` begins with the main one. */
  can(stores: readonly [S['store'], ...S['store'][]], env: Environment): Capabilities<S>;
}

export interface StoreDescription<S extends SessionIn> {
  /** Where stores may be, the main one first. The kit adds those that the person has configured. */
  folders(env: Environment): [string, ...string[]];
  /** The folder of the store that a session with this location was in. */
  folderOf(location: string): string;
  /** Adds what the agent's own settings say of a store. Needed if its stores have more fields. */
  open?(store: Store): S['store'];
  /** Where its sessions are. Stores whose first place is the same behind links are twins. */
  sessionPlaces(store: S['store']): [string, ...string[]];
  /** All that may be written: see `Stores.boundary`. */
  boundary(store: S['store']): string[];
  watched(store: S['store']): string[] | Promise<string[]>;
  /** What `doctor` says of it. By default, only that it exists. */
  report?(store: S['store'], sessions: readonly S[]): Promise<StoreReport[]>;
  /** If `list` goes by `scan.projectFolders`: a project's name there. Its rows then show first. */
  projectFolderName?(cwd: string): string;
}

export interface Batch<S extends SessionIn> {
  store: S['store'];
  targets: readonly S[];
  /** The agent's sessions in all of its stores, with the targets that are live. */
  live: readonly S[];
  /** False for the target that is being described, and for those before it. */
  stays: (session: S) => boolean;
  /** The targets are gone, and only their leftovers are wanted. */
  areGone: boolean;
}

export interface FoundFootprint extends Footprint {
  /** The part that holds the conversation. The kit leaves it out for a session that is gone. */
  main: Part | undefined;
}

export type FootprintFinder<S> = (session: S) => FoundFootprint | Promise<FoundFootprint>;

export interface Sign<S> {
  session: S;
  activity: InUse['activity'];
  holder: Holder;
}

export interface LeftoversDescription<S extends SessionIn> {
  /** A session, as it would be listed, for each id that a place besides the transcripts holds. */
  candidates(store: S['store'], live: readonly S[]): Promise<S[]>;
  /**
   * The ids that have a transcript, even one that a listing leaves out. `no` if the store has no
   * place for transcripts, and `unknown` if some may stand where they cannot be seen.
   * Left out if the listing's ids are all there are.
   */
  existingIds?(store: S['store']): Promise<Look<Iterable<string>>>;
  /** What side places keep of its conversation. It is read in place of a transcript that has none. */
  prompts?(source: Source<S>): AsyncIterable<Said>;
}

/** A session that is being purged. The rules record on it what they find. */
export interface Purged extends TrashedSession {
  /** Its own and its subagents'. */
  ids: string[];
  remove(...parts: Part[]): void;
  /** Names a place in the outcome's `remaining`. */
  leave(place: string, why: string): void;
}

export interface Purge<S extends SessionIn> extends Survivors<S> {
  store: S['store'];
  /** All of the agent's stores, for a place that they share. */
  stores: readonly S['store'][];
  purged: readonly Purged[];
}

/**
 * Searches one place. If it throws, the other rules go on, and the purge is tried again later.
 * A rule that finds several places returns a rule for each.
 */
export type TraceRule = [
  place: string,
  search: (place: string) => TraceRule[] | void | Promise<TraceRule[] | void>,
];

/** A message. The kit gives a tool's result the name of the call with the same `callId`. */
export type Said = Omit<Message, 'undone'> & {
  undone?: boolean;
  callId?: string;
  /** The `ids` of asides that belong here. */
  mentions?: string[];
};

/** What is kept apart from a transcript. It is read at its first mention, or else after the last turn. */
export interface Aside {
  /** Set for a subagent's conversation. */
  subagent?: string;
  /** It is mentioned by a message that has one of these as its `callId`, or among its `mentions`. */
  ids?: string[];
  /** And by a message whose text has one of these. */
  names?: string[];
  messages: () => AsyncIterable<Said>;
}

import type { Secret } from '../system/secrets/secret';

// The public shapes. Fields may be added; none may be removed or change its meaning.

export type Activity = 'closed' | 'open' | 'busy' | 'unknown';
export type SessionState = 'live' | 'tombstoned';
/** Who said a message. `note` is what the agent added by itself, such as a summary or an error. */
export type Role = 'user' | 'assistant' | 'thinking' | 'tool-call' | 'tool-result' | 'note';

/** `truncated` and `shrunk`: it is an earlier version of a session that was then cut short, or shrunk. */
export type TrashedBecause = 'vanished' | 'truncated' | 'shrunk';

export function isEarlierVersion({ trashedBecause }: { trashedBecause?: TrashedBecause }): boolean {
  return trashedBecause === 'truncated' || trashedBecause === 'shrunk';
}

/** The label of an entry that is no session, but what is left of one. */
export const GONE_LABEL = 'gone';

export interface Session {
  sessionId: string;
  agent: string;
  agentName: string;
  title: string;
  cwd: string | null;
  /** The git branch that it last recorded. */
  branch?: string;
  updatedAt: string;
  deletedAt?: string;
  deletionId?: string;
  /** In a list, a live session's transcript; otherwise the whole footprint. */
  bytes: number;
  /** The whole footprint, wherever it has been measured. */
  totalBytes?: number;
  /** In a preview, and in the trash: the subagents that go along. */
  subagents?: string[];
  state: SessionState;
  activity: Activity;
  /** The session's main file, or its payload in the trash. Tells two copies of one id apart. */
  location: string;
  /** Facts such as `headless` or `archived`. */
  labels?: string[];
  /** Bulk actions and retention skip it. */
  pinned?: boolean;
  /** It has a safety copy. */
  protected?: true;
  /** In the trash: why it came there, unless that was an ordinary delete. */
  trashedBecause?: TrashedBecause;
  /** In Clean Up and Storage: it is large, and its agent's sessions can be shrunk. */
  shrinkable?: true;
  /** The request comes from inside it. */
  current?: true;
  /** It goes to the trash once it has closed. */
  scheduled?: true;
  /** When its agent will remove it by itself, if that is soon. */
  sweepsAt?: string;
  /** Why an interrupted delete, restore or purge could not be finished. */
  problem?: string;
}

/** What a purge has still to do. */
export interface PendingCleanup {
  sessionId: string;
  agent: string;
  deletionId: string;
  host: string;
  paths: string[];
  reason: string;
}

/** The sessions without a safety copy that an agent will erase by itself within some time. */
export interface AtRisk {
  agent: string;
  agentName: string;
  sessions: number;
}

export interface Listing {
  sessions: Session[];
  total: number;
  warnings: string[];
  /** Only in the listing that the editor follows. */
  pendingCleanups?: PendingCleanup[];
  /** Only there too. */
  atRisk?: AtRisk[];
}

export interface Snippet {
  role: Role;
  text: string;
  /** Where the match is in `text`. */
  start: number;
  end: number;
  subagent?: string;
  /** Of its message's text, by which a reader finds that again. */
  digest: string;
  /** Has `read_session` read around it. */
  hit: string;
}

export interface Hit extends Session {
  snippets: Snippet[];
}

export interface SearchResult extends Listing {
  sessions: Hit[];
  /** It was stopped, and so may have missed some. */
  cancelled?: boolean;
}

export interface Finding {
  /** Its title is masked. */
  session: Session;
  secrets: Secret[];
  /** Whether its agent's sessions can be redacted. */
  canRedact: boolean;
}

export interface FootprintEntry {
  kind: string;
  path: string;
  /** What a delete does with it. */
  action: string;
  files?: number;
  bytes?: number;
}

export interface RelatedSession {
  sessionId: string;
  title: string;
  state: SessionState;
  /** `copy`: they share a conversation, and the store does not say which came first. */
  relation: 'fork' | 'source' | 'copy';
}

export interface SessionDetail extends Session {
  files: number;
  footprint: FootprintEntry[];
  subagents: string[];
  forks: RelatedSession[];
}

export type Code =
  | 'session/not-found'
  | 'session/ambiguous'
  | 'session/delete-live'
  | 'session/delete-active'
  | 'session/has-dependents'
  | 'session/other-host'
  | 'session/pinned'
  | 'session/delete-failed'
  | 'session/restore-missing'
  | 'session/restore-conflict'
  | 'session/restore-failed'
  | 'session/not-tombstoned'
  | 'session/purge-failed'
  | 'session/unsupported'
  | 'session/nothing-to-change'
  | 'session/rewrite-failed'
  | 'session/move-failed'
  | 'session/cancelled'
  | 'registry/busy'
  | 'registry/bad-config'
  | 'registry/bad-request'
  | 'registry/newer-format';

export interface BlobResult {
  path: string;
  outcome: 'deleted' | 'skipped_shared' | 'delete_failed';
  detail?: string;
}

export interface Remaining {
  path: string;
  why: string;
}

export interface RemainingCopy extends Pick<Session, 'sessionId' | 'deletionId' | 'location'> {
  relation: RelatedSession['relation'];
}

/** What a redaction, a shrinking or a move does to a session, or would do. */
export interface Rewriting {
  /** Without their values. */
  secrets?: Pick<Secret, 'kind' | 'masked'>[];
  /** How often the secrets are overwritten. */
  places?: number;
  /** How many of its backups of the project's files are changed. */
  fileBackups?: number;
  /** By how much it gets smaller. */
  savedBytes?: number;
  /** The project's folder that it has after a relink or an unpack. */
  movedTo?: string;
}

export interface Outcome extends Rewriting {
  sessionId: string;
  agent?: string;
  title?: string;
  deletionId?: string;
  outcome:
    | 'deleted'
    | 'already_tombstoned'
    | 'restored'
    | 'already_active'
    | 'purged'
    | 'purged_with_blob_cleanup_failures'
    | 'scheduled'
    | 'redacted'
    | 'shrunk'
    | 'relinked'
    | 'packed'
    | 'unpacked'
    | 'skipped'
    | 'failed';
  code?: Code;
  reason?: string;
  trashedTo?: string | null;
  files?: number;
  bytes?: number;
  deletedAgents?: string[];
  deletedTodos?: number;
  blobResults?: BlobResult[];
  remaining?: Remaining[];
  cleanupPending?: boolean;
  /** For a session in use: the option with which the person would have been asked about it. */
  needs?: 'force' | 'stop_activity';
  /** With `session/restore-conflict`: the location of the live session that is in the way. */
  blockedBy?: string;
  /** After a purge: the sessions that still hold some of its conversation. `remaining` names them too. */
  copies?: RemainingCopy[];
  /** With `session/has-dependents`: the ids of the forks that need it. */
  dependents?: string[];
}

export type Answer = 'accepted' | 'declined' | 'cancelled' | 'unavailable';
export type Confirmation = 'not_needed' | Answer;

export interface Result {
  confirmation: Confirmation;
  previewCount: number;
  previewedSessionIds: string[];
  outcomes: Outcome[];
  warnings?: string[];
  /** Only from a dry run: the sessions that the real run would take. */
  planned?: (Session & Rewriting)[];
  /** Only from a relink's dry run: the project's memory and other files that would go along. */
  alsoMoves?: { from: string; to: string }[];
}

/** A change to the setting of an agent's own sweep. An absent value is a setting that is not set. */
export interface SweepChange {
  path: string;
  setting: string;
  from?: unknown;
  to?: unknown;
}

export interface StoreReport {
  path: string;
  /** Anything that the person should know, such as a version that we have not seen. */
  notes: string[];
}

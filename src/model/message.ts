import type { Sieve } from '../system/sift';
import type { Role } from './result';
import type { StoredSession, TrashedSession } from './session';

export interface Message {
  role: Role;
  /** Decoded, with no JSON escapes, since search compares it literally. */
  text: string;
  /** The tool's name. */
  tool?: string;
  /** Milliseconds since 1970. */
  at?: number;
  /** It was rewound or rolled back, so the agent no longer counts it. */
  undone?: true;
  /** The id of the subagent in whose conversation it stands. */
  subagent?: string;
  /** Those that the session stores. The text marks their place. */
  images?: StoredImage[];
}

export interface StoredImage {
  mediaType: string;
  /** Its bytes as base64. */
  read(): string | Promise<string>;
}

/** Where a message stands in its conversation. Addresses are ordered by `offset`, then by `index`. */
export interface Address {
  /** The byte at which its record begins in a plain transcript, else 0; or `APPENDIX`. */
  offset: number;
  /** Among the messages with that offset. */
  index: number;
}

export function compare(one: Address, other: Address): number {
  return one.offset - other.offset || one.index - other.index;
}

/** The offset of the subagents and files that no turn mentions. They follow the conversation. */
export const APPENDIX = Number.MAX_SAFE_INTEGER;

export type Addressed = Message & { address: Address };

/** All that was said in a session, oldest first and streamed. */
export interface Conversation {
  /** The size of its transcript, if `from` a late offset is much faster than from the start. Else 0. */
  readonly seekableBytes: number;
  /** The messages with that offset or a later one, up to the appendix. */
  from(offset: number): AsyncIterable<Addressed>;
  /** False once `from` has given every subagent and file a place. */
  readonly mayHaveAppendix: boolean;
  appendix(): AsyncIterable<Addressed>;
}

/** How far the kit's reading of a conversation has come. */
export interface Trail {
  /** The plain transcript, which is read from the byte `start`. */
  file?: string;
  start: number;
  /** A survey of it need not go beyond this byte. */
  horizon: number;
  /** Of the record last read from it. */
  offset: number;
  /** The records that could not be read since the last message. The kit marks their place. */
  damaged: number;
}

/** A session to read, wherever it is now. */
export type Source<S extends StoredSession = StoredSession> = {
  sessionId: string;
  location: string;
  /** Where what stood at this path of the store is now. */
  locate(original: string): string | undefined;
  /** The copies that the trash has of another of the agent's sessions, such as a fork's source. */
  inTrash?: (sessionId: string) => Promise<TrashedSession[]>;
  /** Set by a search: stored bytes that it rejects need not be decoded, nor their messages given. */
  sieve?: Sieve;
  signal?: AbortSignal;
  /** Set where an early answer matters more than the marks that only a distant record can give. */
  isBrowsed?: boolean;
  trail?: Trail;
} & (
  | { live: S; descendants: readonly S[]; trashed?: undefined }
  | { trashed: TrashedSession; live?: undefined; descendants?: undefined }
);

/** How a live session is continued. */
export type Resumption =
  /** In a terminal, in the session's folder. `unset` names the variables that it must not inherit. */
  | { program: string; args: string[]; variables?: Record<string, string>; unset?: string[] }
  /** By the editor that we run in. */
  | { resource: string }
  /** It cannot be done from here; this says what to do instead. */
  | { advice: string };

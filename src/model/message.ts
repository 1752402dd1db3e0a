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
}

/** A session to read, wherever it is now. */
export type Source<S extends StoredSession = StoredSession> = {
  sessionId: string;
  location: string;
  /** Where what stood at this path of the store is now. */
  locate(original: string): string | undefined;
  /** Set by a search: stored bytes that it rejects need not be decoded, nor their messages given. */
  sieve?: Sieve;
} & (
  | { live: S; descendants: readonly S[]; trashed?: undefined }
  | { trashed: TrashedSession; live?: undefined; descendants?: undefined }
);

/** How a live session is continued. */
export type Resumption =
  /** In a terminal, in the session's folder. */
  | { program: string; args: string[]; variables?: Record<string, string> }
  /** By the editor that we run in. */
  | { resource: string }
  /** It cannot be done from here; this says what to do instead. */
  | { advice: string };

import type { ExcerptRequest, ImageRequest } from '../../core/read/one-message';
import type { Place } from '../../core/read/read';
import type { Address } from '../../model/message';

/** A search hit: the message with this digest, after so many others that have it too. */
export interface Sought {
  text: string;
  digest?: string;
  alikeBefore: number;
}

/** The message at the top of the screen, and how many pixels of it are above that. */
export interface Bookmark {
  address: Address;
  scrolled: number;
}

/** The loaded section that has the last turn: where it begins, and what it was cut around. */
export interface Tail {
  from: Address;
  wanted?: string;
}

export type Excerpt = { kind: 'excerpt' } & Omit<ExcerptRequest, 'ref'>;

/** A part of a message that is shown on request. */
export type Piece = Excerpt | ({ kind: 'image' } & Omit<ImageRequest, 'ref'>);

/** What `reader.js` and `reader-find.js` ask for. */
export type Request =
  | { kind: 'load'; place: Place; wanted?: string; ticket: number }
  | { kind: 'find'; text: string }
  | Piece
  | { kind: 'tail'; tail?: Tail }
  /** None at the end. */
  | { kind: 'bookmark'; bookmark?: Bookmark };

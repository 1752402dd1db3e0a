import { unique, uniqueBy } from '../collections';

export const BLOT = '•';
export const BLOTS = BLOT.repeat(8);

const SHOWN_START = 6;
const SHOWN_END = 3;
const SHORTEST_HINTED = 30;

export interface Secret {
  /** The provider or the sort of secret, such as `github`, `privatekey` or `password`. */
  kind: string;
  /** Never show, log or store it. */
  value: string;
  /** Enough to tell which one it is, and no more. */
  masked: string;
  /** For a value that is too weak to be looked for by itself: what stands on either side of it. */
  beside?: { before: string; after: string };
}

/** For a key whose start names its provider. */
export function maskOf(value: string): string {
  if (value.startsWith('-----')) return `${/^-----[A-Z ]+-----/.exec(value)?.[0] ?? ''}${BLOTS}`;
  if (value.length < SHORTEST_HINTED) return value.slice(0, value.length < 20 ? 0 : 4) + BLOTS;
  return value.slice(0, SHOWN_START) + BLOTS + value.slice(-SHOWN_END);
}

/** A value that the person has named. */
export function ownSecret(value: string): Secret {
  return { kind: 'your value', value, masked: maskOf(value) };
}

export function keyOf({ value, beside }: Secret): string {
  return (beside?.before ?? '') + value;
}

/** For a list: without the keys that are only the start of another, as a cut title leaves one. */
export function withoutPieces(secrets: readonly Secret[]): Secret[] {
  // A title has a private key on one line.
  const plain = ({ value }: Secret): string => value.replace(/\s/g, '');
  const values = unique(secrets.map(plain)).sort();
  const pieces = new Set(values.filter((value, index) => values[index + 1]?.startsWith(value)));
  const whole = secrets.filter(
    (secret) => secret.kind === 'password' || !pieces.has(plain(secret)),
  );
  return uniqueBy(whole, (secret) => (secret.beside?.before ?? '') + plain(secret));
}

import { groupBy, unique, uniqueBy } from '../collections';
import { looksRandom } from './looks';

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

/** A secret that is known only by what stands around it. */
export interface Unformatted {
  kind: string;
  value: string;
  start: number;
  /** The text on either side that makes it one. */
  before: string;
  after?: string;
  /** How it is shown, without any of the value. */
  label: (blot: string) => string;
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

// A title has a private key on one line.
const plain = ({ value }: Secret): string => value.replace(/\s/g, '');

/** Those that are only the start of another, which `canBeWhole`. */
function piecesAmong(secrets: readonly Secret[], canBeWhole: (value: string) => boolean): Secret[] {
  const values = unique(secrets.map(plain)).sort().reverse();
  const pieces = new Set<string>();
  values.forEach((value, index) => {
    const longer = values[index - 1];
    if (longer?.startsWith(value) && (pieces.has(longer) || canBeWhole(longer))) pieces.add(value);
  });
  return secrets.filter((secret) => pieces.has(plain(secret)));
}

/** For a list: without the secrets that are only the start of another, as a cut title or output leaves one. */
export function withoutPieces(secrets: readonly Secret[]): Secret[] {
  const passwords = secrets.filter(({ kind }) => kind === 'password');
  const pieces = new Set([
    ...piecesAmong(secrets, () => true).filter(({ kind }) => kind !== 'password'),
    // People do choose `sunshine` and `sunshine2024`, so only a random one under the same name counts.
    ...[...groupBy(passwords, ({ masked }) => masked).values()].flatMap((alike) =>
      piecesAmong(alike, looksRandom),
    ),
  ]);
  return uniqueBy(
    secrets.filter((secret) => !pieces.has(secret)),
    (secret) => (secret.beside?.before ?? '') + plain(secret),
  );
}

import { groupBy } from '../collections';
import type { Span } from '../text-search';
import { looksRandom } from './looks';
import { BLOTS, type Secret } from './secret';
import { unescaped, unescapeInto } from './unescape';

/** A title or a long output is cut anywhere, so this much of a random key counts as the key. */
const SHORTEST_PIECE = 12;
/** A password is short, so this much of its start or its end gives most of it away. */
const SHORTEST_END_OF_PASSWORD = 8;
/** Private keys of one sort have stretches in common. */
const SHORTEST_PIECE_OF_PRIVATE_KEY = 28;
const LINE_OF_KEY = /[A-Za-z\d+/]{8,}=*/g;
/** The bytes that are looked up at a time. */
const GROUP = 4;
const LONGEST_STRIDE = 4;
const KEPT_SCRATCH = 1024 * 1024;

interface Needle {
  secret: Secret;
  bytes: Buffer;
  /** The secret itself, without what stands beside it. */
  own: Span;
  /** Where its random part begins, and how much of that is enough. Absent if only the whole counts. */
  piece?: { from: number; shortest: number };
  /** Other keys have it too, so it is overwritten but proves nothing. */
  isCommon?: boolean;
}

export interface Occurrence extends Span {
  secret: Secret;
  isCommon?: boolean;
}

function needleOf(secret: Secret, text: string, shortest = SHORTEST_PIECE): Needle {
  const { before = '', after = '' } = secret.beside ?? {};
  const bytes = unescaped(before + text + after);
  const own = { start: unescaped(before).length, end: bytes.length - unescaped(after).length };
  // A provider's prefix, and all but the signature of a JWT, are no secret.
  const known = /^eyJ.*\.|^.*\/\/.*\/|^(?:[A-Za-z]{1,10}\d{0,2}[_.-])*/.exec(text)?.[0] ?? '';
  const random = text.slice(known.length);
  const hasPieces =
    !secret.beside && random.length > SHORTEST_PIECE && !/\s/.test(text) && looksRandom(random);
  return { secret, bytes, own, ...(hasPieces && { piece: { from: known.length, shortest } }) };
}

/** The lines of a private key are stored with anything between them: escapes, numbers, indents. */
function needlesOf(secret: Secret): Needle[] {
  if (!secret.value.startsWith('-----BEGIN')) return [needleOf(secret, secret.value)];
  const body = secret.value.replace(/-----[A-Z ]+-----|^[A-Z][\w-]+: .*/gm, '');
  return (body.match(LINE_OF_KEY) ?? []).map((line, index) => {
    const needle = needleOf(secret, line, SHORTEST_PIECE_OF_PRIVATE_KEY);
    // The first line begins as in every key of its sort, and OpenSSH's is nothing else.
    return index === 0
      ? {
          ...needle,
          piece: undefined,
          isCommon: line.startsWith('b3BlbnNzaC1rZXktdjE') && line.length < 80,
        }
      : needle;
  });
}

/**
 * The places of a needle whose groups are looked up, so that every match has one that a stride meets. They
 * leave out its start, which thousands of tokens may share.
 */
function offsetsOf({ bytes, own, piece }: Needle, stride: number): number[] {
  const shortest = GROUP + stride - 1;
  const first = piece?.from ?? Math.max(0, own.end - shortest);
  const end = piece ? bytes.length : Math.min(bytes.length, first + shortest);
  return Array.from({ length: end - first - GROUP + 1 }, (_, index) => first + index);
}

const hashOf = (group: number): number => Math.imul(group, 0x9e3779b1) >>> 12;

/** Finds known values in stored bytes, in one pass however many they are, and in any escaping. */
export class ValueFinder {
  private readonly isKnown = new Uint8Array(2 ** 20);
  private readonly places: Map<number, { needle: Needle; offset: number }[]>;
  private readonly stride: number;
  private readonly scratch = Buffer.allocUnsafeSlow(KEPT_SCRATCH);

  constructor(readonly secrets: readonly Secret[]) {
    const needles = secrets.flatMap(needlesOf).filter(({ bytes }) => bytes.length >= GROUP);
    const stride = needles.reduce(
      (least, { bytes }) => Math.min(least, bytes.length - GROUP + 1),
      LONGEST_STRIDE,
    );
    const places = needles.flatMap((needle) =>
      offsetsOf(needle, stride).map((offset) => ({ needle, offset })),
    );
    this.stride = stride;
    this.places = groupBy(places, ({ needle, offset }) => needle.bytes.readInt32LE(offset));
    for (const group of this.places.keys()) this.isKnown[hashOf(group)] = 1;
  }

  isIn(raw: Buffer): boolean {
    return this.inPlain(raw).length > 0;
  }

  /** Those that certainly stand in these bytes. */
  secretsIn(raw: Buffer): Secret[] {
    return this.inPlain(raw).flatMap(({ secret, isCommon }) => (isCommon ? [] : secret));
  }

  /** In order. Each spans whole escapes, so the text around it stays valid without it. */
  occurrencesIn(raw: Buffer): Occurrence[] {
    const found = this.inPlain(raw);
    if (found.length === 0) return found;
    const wanted = new Set(found.flatMap(({ start, end }) => [start, end - 1]));
    const spans = new Map<number, Span>();
    unescapeInto(this.roomFor(raw), raw, (at, start, end) => {
      if (wanted.has(at)) spans.set(at, { start, end });
    });
    const spanAt = (at: number): Span => spans.get(at) as Span;
    return found.map((each) => ({
      ...each,
      start: spanAt(each.start).start,
      end: spanAt(each.end - 1).end,
    }));
  }

  /** For a title or a path, in which no rule need recognise them. */
  masked(text: string): string {
    const raw = Buffer.from(text);
    let [masked, at] = ['', 0];
    for (const { start, end } of this.occurrencesIn(raw)) {
      if (start >= at) masked += raw.toString('utf8', at, start) + BLOTS;
      at = Math.max(at, end);
    }
    return masked + raw.toString('utf8', at);
  }

  private roomFor({ length }: Buffer): Buffer {
    return length <= KEPT_SCRATCH ? this.scratch : Buffer.allocUnsafe(length);
  }

  private inPlain(raw: Buffer): Occurrence[] {
    if (this.places.size === 0) return [];
    const room = this.roomFor(raw);
    const plain = room.subarray(0, unescapeInto(room, raw));
    const found: Occurrence[] = [];
    for (let at = 0; at + GROUP <= plain.length; at += this.stride) {
      const group = plain.readInt32LE(at);
      if (this.isKnown[hashOf(group)] === 0) continue;
      for (const { needle, offset } of this.places.get(group) ?? []) {
        const match = matchAround(plain, at, needle, offset);
        if (match) found.push(match);
      }
    }
    let covered = 0;
    // A value is met several times, and one may be a part of another.
    return found
      .sort((one, other) => one.start - other.start || other.end - one.end)
      .filter(({ end }) => end > covered && (covered = end));
  }
}

function matchAround(
  plain: Buffer,
  at: number,
  needle: Needle,
  offset: number,
): Occurrence | undefined {
  const { bytes, own, piece, secret, isCommon } = needle;
  const shift = at - offset;
  let [start, end] = [offset, offset];
  while (start > 0 && bytes[start - 1] === plain[shift + start - 1]) start--;
  while (end < bytes.length && bytes[end] === plain[shift + end]) end++;
  if (end - start === bytes.length)
    return { start: shift + own.start, end: shift + own.end, secret, isCommon };
  const from = Math.max(start, piece?.from ?? end);
  const isPiece =
    piece &&
    (end - from >= piece.shortest || isEndOfPassword(needle, { start, end })) &&
    new Set(bytes.subarray(from, end)).size > 5;
  return isPiece ? { start: shift + start, end: shift + end, secret } : undefined;
}

/** Not a word, and not so few hexadecimal digits, which some hash may have by chance. */
function isEndOfPassword({ secret, bytes }: Needle, { start, end }: Span): boolean {
  if (secret.kind !== 'password' || end - start < SHORTEST_END_OF_PASSWORD) return false;
  const text = bytes.toString('latin1', start, end);
  return (start === 0 || end === bytes.length) && /[^\da-f-]/i.test(text) && looksRandom(text);
}

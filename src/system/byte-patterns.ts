/** For each byte of a pattern, the values that it may have. At least two bytes long. */
export type BytePattern = readonly (readonly number[])[];

const PAIRS = 65_536;

interface Place {
  /** For each byte of the pattern, a table of 256 flags. */
  allowed: Uint8Array[];
  offset: number;
}

/**
 * Finds any of several patterns. It looks at only one pair of bytes in every stretch as long as the
 * shortest, which is several times faster than a regular expression.
 */
export class BytePatterns {
  private readonly stride: number;
  private readonly isKnown = new Uint8Array(PAIRS);
  /** Where in the patterns each pair of byte values can stand. */
  private readonly places = new Map<number, Place[]>();

  constructor(patterns: readonly BytePattern[]) {
    this.stride = Math.min(...patterns.map(({ length }) => length)) - 1;
    for (const pattern of patterns) {
      const allowed = pattern.map((values) => {
        const flags = new Uint8Array(256);
        for (const value of values) flags[value] = 1;
        return flags;
      });
      for (let offset = 0; offset < this.stride; offset++) {
        for (const first of new Set(pattern[offset])) {
          for (const second of new Set(pattern[offset + 1]))
            this.add((first << 8) | second, { allowed, offset });
        }
      }
    }
  }

  isIn(bytes: Uint8Array): boolean {
    const { isKnown, stride } = this;
    for (let at = stride - 1, end = bytes.length - 1; at < end; at += stride) {
      const pair = ((bytes[at] as number) << 8) | (bytes[at + 1] as number);
      if (isKnown[pair] === 1 && this.matchesAround(bytes, at, pair)) return true;
    }
    return false;
  }

  private add(pair: number, place: Place): void {
    this.isKnown[pair] = 1;
    this.places.set(pair, [...(this.places.get(pair) ?? []), place]);
  }

  private matchesAround(bytes: Uint8Array, at: number, pair: number): boolean {
    for (const { allowed, offset } of this.places.get(pair) as Place[]) {
      const start = at - offset;
      if (start + allowed.length > bytes.length) continue;
      let matched = 0;
      while (
        matched < allowed.length &&
        (allowed[matched] as Uint8Array)[bytes[start + matched] as number] === 1
      )
        matched++;
      if (matched === allowed.length) return true;
    }
    return false;
  }
}

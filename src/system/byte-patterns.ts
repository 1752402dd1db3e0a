/** For each byte of a pattern, the values that it may have. At least two bytes long. */
export type BytePattern = readonly (readonly number[])[];

const WORD = 4;
const SLOTS = 2 ** 16;

/** A hash that is the same for both cases of an ASCII letter. Named constants would slow it down. */
function slotOf(sample: number): number {
  return Math.imul(sample | 0x20202020, 0x1e3779b1) >>> 16;
}

/** Each way to spell a few bytes, as a little-endian number. */
function samplesOf(bytes: BytePattern): number[] {
  return bytes.reduceRight<number[]>(
    (later, values) =>
      [...new Set(values)].flatMap((value) => later.map((rest) => (rest << 8) | value)),
    [0],
  );
}

/**
 * Finds any of several patterns. It looks at only one sample of up to four bytes in every stretch as
 * long as the shortest, which is several times faster than a regular expression.
 */
export class BytePatterns {
  private readonly stride: number;
  /** Keeps of a word the bytes that make a sample. */
  private readonly mask: number;
  /** A 1 for each sample that may be part of a pattern. */
  private readonly slots = new Uint8Array(SLOTS);
  /** For each pattern, 256 flags for each of its bytes. */
  private readonly allowed: Uint8Array[];

  constructor(patterns: readonly BytePattern[]) {
    const shortest = Math.min(...patterns.map(({ length }) => length));
    const width = Math.min(WORD, Math.floor(shortest / 2) + 1);
    this.stride = shortest - width + 1;
    this.mask = (-1 >>> (8 * (WORD - width))) | 0;
    this.allowed = patterns.map((pattern) => {
      const flags = new Uint8Array(256 * pattern.length);
      for (const [index, values] of pattern.entries())
        for (const value of values) flags[256 * index + value] = 1;
      return flags;
    });
    for (const pattern of patterns)
      for (let offset = 0; offset < this.stride; offset++)
        for (const sample of samplesOf(pattern.slice(offset, offset + width)))
          this.slots[slotOf(sample)] = 1;
  }

  isIn(bytes: Uint8Array): boolean {
    const { slots, stride, mask } = this;
    const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const step = 4 * stride;
    // Four samples at once are almost twice as fast. They rule out a start in the `step` bytes from `from`.
    let from = 0;
    for (const last = bytes.length - step - WORD; from <= last; from += step) {
      const at = from + stride - 1;
      const suspects =
        (slots[slotOf(words.getInt32(at, true) & mask)] as number) |
        (slots[slotOf(words.getInt32(at + stride, true) & mask)] as number) |
        (slots[slotOf(words.getInt32(at + 2 * stride, true) & mask)] as number) |
        (slots[slotOf(words.getInt32(at + 3 * stride, true) & mask)] as number);
      if (suspects !== 0 && this.isInSamples(bytes, words, from, from + step)) return true;
    }
    return this.startsIn(bytes, from, bytes.length);
  }

  private isInSamples(bytes: Uint8Array, words: DataView, from: number, to: number): boolean {
    const { slots, stride, mask } = this;
    for (let start = from; start < to; start += stride) {
      const isSuspect = slots[slotOf(words.getInt32(start + stride - 1, true) & mask)] === 1;
      if (isSuspect && this.startsIn(bytes, start, start + stride)) return true;
    }
    return false;
  }

  private startsIn(bytes: Uint8Array, from: number, to: number): boolean {
    for (const flags of this.allowed) {
      const length = flags.length >> 8;
      for (let start = from; start < to && start + length <= bytes.length; start++) {
        let matched = 0;
        while (matched < length && flags[256 * matched + (bytes[start + matched] as number)] === 1)
          matched++;
        if (matched === length) return true;
      }
    }
    return false;
  }
}

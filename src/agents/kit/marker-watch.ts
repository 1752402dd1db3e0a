import type { Sieve } from '../../system/sift';

/**
 * Notes, while sessions are read, which of them never hold a marker. Most name no file of tool output,
 * and a search then need not read them a second time to find out.
 */
export class MarkerWatch {
  private readonly without = new Set<string>();

  constructor(private readonly marker: string) {}

  /** `read` must put all of the session's bytes through the sieve that it is given. */
  async *during<T>(
    key: string,
    sieve: Sieve | undefined,
    read: (sieve: Sieve) => AsyncIterable<T>,
  ): AsyncGenerator<T> {
    let sightings = 0;
    yield* read((bytes) => {
      if (bytes.includes(this.marker)) sightings++;
      return sieve?.(bytes) ?? true;
    });
    if (sightings === 0) this.without.add(key);
  }

  mayBeIn(key: string): boolean {
    return !this.without.has(key);
  }
}

import type { Outcome, Result } from '../../model/result';
import { uniqueBy } from '../../system/collections';
import { resultOf } from '../outcomes';
import type { Entry } from './entry';

/** The sessions that an operation is to act on, and the outcomes that are known without acting. */
export class Plan<E extends Entry> {
  private readonly chosen: E[] = [];
  private readonly known: Outcome[] = [];

  add(item: E | Outcome): void {
    if ('session' in item) this.chosen.push(item);
    else this.known.push(item);
  }

  /** A session that was named twice counts once. */
  get targets(): E[] {
    return [...new Set(this.chosen)];
  }

  get settled(): Outcome[] {
    return uniqueBy(this.known, (outcome) => JSON.stringify(outcome));
  }
}

export function dryRunResult(targets: readonly Entry[], settled: Outcome[]): Result {
  const planned = targets.map(({ session }) => session);
  return { ...resultOf('not_needed', planned, settled), planned };
}

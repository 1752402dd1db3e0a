import type { Remaining } from './result';

export function notSearched(path: string, reason: string): Remaining {
  return { path, why: `It could not be searched for what the session left there: ${reason}` };
}

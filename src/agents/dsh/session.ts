import type { SessionIn } from '../kit/description';
import type { LogFacts } from './log';

/** Its `location` is its folder. */
export interface DshSession extends SessionIn {
  generation: number;
  facts: LogFacts;
}

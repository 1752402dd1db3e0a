import type { SessionIn } from '../kit/description';
import type { LogFacts } from './log';

/** Its `location` is its folder. */
export interface DshSession extends SessionIn {
  generation: number;
  facts: LogFacts;
  /** The folders beside its own that could not be read, and may be its subagents'. */
  unreadNeighbours?: string[];
}

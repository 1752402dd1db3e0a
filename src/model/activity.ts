import { uniqueBy } from '../system/collections';
import type { Variables } from '../system/environment';
import type { ProcessInfo } from '../system/processes/table';
import type { Activity } from './result';

/** A program that has a session open, or may have. */
export interface Holder {
  /** How people know it, such as "Claude Code (pid 4242)". */
  description: string;
  process?: ProcessInfo;
  /** How to end it. Absent when it cannot be ended, or serves other sessions too. */
  stop?:
    | { by: 'signal' }
    /** By creating a file that the agent watches for. */
    | { by: 'file'; path: string }
    | { by: 'command'; program: string; args: string[]; variables: Variables };
  /** What to close by hand, when `force` must not go ahead while it runs. */
  closeInstead?: string;
  /** It is the editor that we run in, which gives the session up if asked for this resource. */
  handOver?: { resource: string };
}

/** Said of a session that is not known to be closed. */
export interface InUse {
  activity: Exclude<Activity, 'closed'>;
  holders: Holder[];
}

const WEAKEST_FIRST: InUse['activity'][] = ['unknown', 'open', 'busy'];

/** The strongest activity, with every holder. Of two with one description, the first counts. */
export function combineUse(uses: readonly (InUse | undefined)[]): InUse | undefined {
  const found = uses.filter((use) => use !== undefined);
  const activity = WEAKEST_FIRST.findLast((each) => found.some((use) => use.activity === each));
  const holders = found.flatMap((use) => use.holders);
  return activity && { activity, holders: uniqueBy(holders, ({ description }) => description) };
}

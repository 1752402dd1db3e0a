import type { Result } from '../../model/result';
import { repeat } from '../../system/repeat';

/** Who a window says has moved such a session. */
export const BY_SCHEDULE = 'A scheduled delete';

const PACE = { firstPauseMs: 2000, leastPauseMs: 2000, busyShare: 0.05 };

/**
 * Looks for scheduled sessions that have closed, until it is aborted. What fails here, such as a
 * broken configuration, shows in every listing.
 */
export function followSchedule(
  deleteScheduled: () => Promise<Result>,
  onChanged: (result: Result) => void,
  signal: AbortSignal,
): Promise<void> {
  const look = async (): Promise<void> => {
    const result = await deleteScheduled();
    if (result.outcomes.length > 0) onChanged(result);
  };
  return repeat(look, PACE, signal);
}

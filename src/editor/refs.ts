import type { SessionRef } from '../core/catalog/select';
import type { Subject } from '../core/outcomes';

/** A session as a row, a page or an earlier outcome had it. */
export type Shown = Subject & { location?: string };

/** Names exactly the copy that was shown. */
export function refOf({ sessionId, deletionId, agent, location }: Shown): SessionRef {
  return deletionId ? { id: deletionId } : { id: sessionId, agent, location };
}

import type { Pace } from '../../system/repeat';

/** How often a window and the MCP server bring the safety copies up to date. */
export const PROTECTING_PACE: Pace = { firstPauseMs: 3000, leastPauseMs: 10_000, busyShare: 0.02 };

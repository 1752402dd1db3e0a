import { DAY_MS } from '../../src/system/time';

export const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS);

import type { Session } from '../../model/result';
import { DAY_MS } from '../../system/time';

export const AGES: readonly [label: string, underDays: number][] = [
  ['Under 7 days', 7],
  ['7 to 30 days', 30],
  ['30 to 90 days', 90],
  ['90 days to a year', 365],
  ['Over a year', Infinity],
];

export function ageOf({ updatedAt }: Session, now = new Date()): string {
  const days = (now.getTime() - Date.parse(updatedAt)) / DAY_MS;
  return AGES.find(([, underDays]) => days < underDays)?.[0] ?? '';
}

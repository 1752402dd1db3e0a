import type { Session } from '../../model/result';
import { groupBy, sum } from '../../system/collections';
import { projectKey } from '../../system/paths';
import type { Entry } from '../catalog/entry';
import { applyFilter, type Filter } from '../catalog/select';
import type { Context } from '../context';
import { measureCopies } from '../protect/limit';
import { ageOf, AGES } from './ages';
import { suggestFrom, type GroupId } from './suggest';
import { survey } from './survey';

const MOST_LARGEST = 10;

export interface Total {
  sessions: number;
  bytes: number;
}

/** `bytes` is the sum of `live`, `leftovers`, `trash` and `safetyCopies`. The lists are of live sessions. */
export interface Storage {
  bytes: number;
  live: Total;
  leftovers: Total;
  trash: Total;
  /** All of them, whatever the filter. */
  safetyCopies: Total;
  /** Largest first, as is `byProject`. */
  byAgent: (Total & { agent: string })[];
  byProject: (Total & { project: string | null })[];
  byAge: (Total & { age: string })[];
  largest: Session[];
  /** What Clean Up suggests. A session can be in several. */
  groups: (Total & { group: GroupId; about: string })[];
  warnings: string[];
}

export async function measureStorage(context: Context, filter: Filter): Promise<Storage> {
  const now = context.env.now();
  const surveyed = await survey(context, filter);
  const { groups } = await suggestFrom(context, surveyed, filter.olderThanDays);
  const live = sessionsOf(surveyed.live);
  const copies = await measureCopies(context);
  const totals = {
    live: totalOf(live),
    leftovers: totalOf(sessionsOf(surveyed.leftovers)),
    trash: totalOf(sessionsOf(applyFilter(surveyed.catalog.trashed, filter, now))),
    safetyCopies: { sessions: copies.sessions, bytes: sum(Object.values(copies.bytes)) },
  };
  const byAge = groupBy(live, (session) => ageOf(session, now));
  return {
    bytes: sum(Object.values(totals).map(({ bytes }) => bytes)),
    ...totals,
    byAgent: largestFirst(
      [...groupBy(live, ({ agent }) => agent)].map(([agent, own]) => ({ agent, ...totalOf(own) })),
    ),
    byProject: largestFirst(
      [...groupBy(live, ({ cwd }) => projectKey(cwd ?? '')).values()].map((own) => ({
        project: own[0]?.cwd ?? null,
        ...totalOf(own),
      })),
    ),
    byAge: AGES.map(([age]) => ({ age, ...totalOf(byAge.get(age) ?? []) })),
    largest: largestFirst(live).slice(0, MOST_LARGEST),
    groups: groups.map(({ id, title, explanation, sessions }) => ({
      group: id,
      about: `${title}. ${explanation}`,
      ...totalOf(sessions),
    })),
    warnings: [...context.warnings],
  };
}

function sessionsOf(entries: readonly Entry[]): Session[] {
  return entries.map(({ session }) => session);
}

function totalOf(sessions: readonly Session[]): Total {
  return { sessions: sessions.length, bytes: sum(sessions.map(({ bytes }) => bytes)) };
}

function largestFirst<T extends { bytes: number }>(items: readonly T[]): T[] {
  return items.toSorted((one, other) => other.bytes - one.bytes);
}

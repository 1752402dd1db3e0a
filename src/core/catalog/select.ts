import type { Outcome } from '../../model/result';
import { groupBy } from '../../system/collections';
import { projectKey, projectKeys, projectName } from '../../system/paths';
import { SHORTEST_ID } from '../../system/short-ids';
import { oneLine, shorten } from '../../system/text';
import { DAY_MS } from '../../system/time';
import type { Context } from '../context';
import { failed, RegistryError, type Subject } from '../outcomes';
import { readCatalog, type Catalog } from './catalog';
import { factsOf, type Entry, type LiveEntry, type TrashedEntry } from './entry';
import { withLeftovers } from './leftovers';
import { fold, mentions } from './mentions';

/** Narrows a choice of sessions. */
export interface Scope {
  agent?: string;
  /** A project's path, its folder's bare name, or the agent's own name for it. */
  project?: string;
}

export interface Filter extends Scope {
  olderThanDays?: number;
  newerThanDays?: number;
  /** Only sessions that have been in the trash for longer. */
  deletedDaysAgo?: number;
  /** Text in the title, the project or the id. */
  query?: string;
}

/** How a caller names a session. It is only ever looked up, never joined into a path. */
export interface SessionRef extends Scope {
  /** A session id or a deletion id. */
  id: string;
  /** Lets a unique start of an id stand for it. */
  prefix?: boolean;
  /** A listing's `location`, which picks one copy exactly. */
  location?: string;
}

export interface Matches {
  live: LiveEntry[];
  trashed: TrashedEntry[];
  /** The sessions in the trash that took a subagent with this id along. */
  trashedParents: TrashedEntry[];
}

export function assertKnownAgent({ agents }: Context, { agent }: Scope): void {
  if (agent === undefined || agents.some(({ id }) => id === agent)) return;
  const known = agents.map(({ id }) => id).join(', ');
  const message = `There is no agent ${quote(agent)}. The agents are: ${known}.`;
  throw new RegistryError('registry/bad-request', message);
}

export function isBareName(project: string): boolean {
  return !/[\\/]/.test(project);
}

export function isNamed(folder: string, name: string): boolean {
  return fold(projectName(folder)) === fold(name);
}

function scopeTest({ agent, project }: Scope): (entry: Entry) => boolean {
  const wanted = project === undefined ? undefined : projectKeys(project);
  return (entry) => {
    if (agent !== undefined && entry.session.agent !== agent) return false;
    if (project === undefined || !wanted) return true;
    const { cwd } = entry.session;
    if (cwd && isBareName(project) && isNamed(cwd, project)) return true;
    const names = [cwd, ...(factsOf(entry).projectNames ?? [])];
    return names.some((name) => name !== null && wanted.includes(projectKey(name)));
  };
}

export function applyFilter<E extends Entry>(
  entries: readonly E[],
  filter: Filter,
  now: Date,
): E[] {
  const { olderThanDays, newerThanDays, deletedDaysAgo, query } = filter;
  const isOlder = (days: number, time = ''): boolean =>
    Date.parse(time) < now.getTime() - days * DAY_MS;
  const inScope = scopeTest(filter);
  return entries.filter((entry) => {
    const { updatedAt, deletedAt } = entry.session;
    if (olderThanDays !== undefined && !isOlder(olderThanDays, updatedAt)) return false;
    if (newerThanDays !== undefined && isOlder(newerThanDays, updatedAt)) return false;
    if (deletedDaysAgo !== undefined && !isOlder(deletedDaysAgo, deletedAt)) return false;
    if (query && !mentions(entry.session, query)) return false;
    return inScope(entry);
  });
}

export function newestFirst<E extends Entry>(entries: readonly E[]): E[] {
  const timeOf = ({ session, stored }: Entry): number =>
    stored?.updatedAt ?? Date.parse(session.updatedAt);
  const deletedAt = ({ tombstone }: Entry): number =>
    tombstone ? Date.parse(tombstone.deletedAt) : 0;
  return entries
    .map((entry) => ({ entry, first: deletedAt(entry) || timeOf(entry), second: timeOf(entry) }))
    .sort((one, other) => other.first - one.first || other.second - one.second)
    .map(({ entry }) => entry);
}

/** Builds a function that finds every copy that a reference can mean. */
export function finder(catalog: Catalog): (ref: SessionRef) => Matches {
  const named = [...catalog.live, ...catalog.trashed].flatMap((entry) => {
    const { sessionId, deletionId } = entry.session;
    return (deletionId ? [sessionId, deletionId] : [sessionId]).map((id) => ({ id, entry }));
  });
  const byId = groupBy(named, ({ id }) => id);
  const bySubagent = groupBy(
    catalog.trashed.flatMap((entry) => entry.tombstone.subagents.map((id) => ({ id, entry }))),
    ({ id }) => id,
  );
  return (ref) => {
    let candidates = byId.get(ref.id) ?? [];
    if (candidates.length === 0 && ref.prefix && ref.id.length >= SHORTEST_ID) {
      candidates = named.filter(({ id }) => id.startsWith(ref.id));
    }
    const entries = candidates
      .map(({ entry }) => entry)
      .filter(scopeTest(ref))
      .filter(({ session }) => ref.location === undefined || session.location === ref.location);
    const trashed = entries.filter((entry) => entry.tombstone !== undefined);
    const whole = trashed.filter(({ tombstone }) => !tombstone.isRemainder);
    return {
      live: entries.filter((entry) => entry.stored !== undefined),
      trashed: whole.length > 0 ? whole : trashed,
      trashedParents: (bySubagent.get(ref.id) ?? [])
        .map(({ entry }) => entry)
        .filter(scopeTest(ref)),
    };
  };
}

export function subjectOf(ref: SessionRef): Subject {
  return { sessionId: ref.id, agent: ref.agent };
}

export function notFound(ref: SessionRef): Outcome {
  const hint =
    ref.prefix && ref.id.length < SHORTEST_ID
      ? `A shortened id needs ${SHORTEST_ID} characters or more.`
      : 'List the sessions to see their ids.';
  const where = ref.project === undefined ? '' : ` in the project ${quote(ref.project)}`;
  const reason = `No session has the id ${quote(ref.id)}${where}. ${hint}`;
  return failed(subjectOf(ref), 'session/not-found', reason);
}

/**
 * The refusal, if a reference can mean several of the `wanted` copies. A prefix that fits two ids is
 * refused whatever their states: otherwise repeating a command would hit a different session.
 */
export function ambiguity(
  ref: SessionRef,
  matches: Matches,
  wanted: readonly Entry[],
): Outcome | undefined {
  const all = [...matches.live, ...matches.trashed];
  const severalIds = new Set(all.map(({ session }) => session.sessionId)).size > 1;
  if (wanted.length <= 1 && !severalIds) return undefined;
  const copies = (severalIds ? all : wanted).map(({ session }) =>
    session.deletionId
      ? `deletion ${session.deletionId} of ${session.sessionId} (${session.deletedAt})`
      : `${session.sessionId} (${session.agent}, project ${session.cwd}, at ${session.location})`,
  );
  const advice = 'Give a full id or a deletion id, or name the agent or the project.';
  const reason = `${quote(ref.id)} can mean: ${copies.join('; ')}. ${advice}`;
  return failed(subjectOf(ref), 'session/ambiguous', oneLine(reason));
}

/** An id means its live copy, if there is one. Throws when it means none, or several. */
export function resolveOne(catalog: Catalog, ref: SessionRef): Entry {
  const matches = finder(catalog)(ref);
  const wanted = matches.live.length > 0 ? matches.live : matches.trashed;
  const refusal = wanted[0] ? ambiguity(ref, matches, wanted) : notFound(ref);
  if (refusal) throw new RegistryError(refusal.code ?? 'session/not-found', refusal.reason ?? '');
  return wanted[0] as Entry;
}

export function quote(text: string): string {
  return JSON.stringify(shorten(oneLine(text), 200));
}

/**
 * The session that a reference means, listing only the stores that it can be in. With `orLeftovers`,
 * it may mean what is left of one.
 */
export async function locateOne(
  context: Context,
  ref: SessionRef,
  { orLeftovers = false } = {},
): Promise<{ catalog: Catalog; entry: Entry }> {
  assertKnownAgent(context, ref);
  const listed = await readCatalog(context, ref.agent === undefined ? undefined : [ref.agent]);
  const { live, trashed } = finder(listed)(ref);
  const isListed = live.length + trashed.length > 0;
  const catalog = orLeftovers && !isListed ? await withLeftovers(context, listed) : listed;
  return { catalog, entry: resolveOne(catalog, ref) };
}

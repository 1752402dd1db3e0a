import pMap from 'p-map';
import type { Part } from '../../model/part';
import type { Answer, Outcome, Session } from '../../model/result';
import type { Traces } from '../../model/session';
import { FILE_CONCURRENCY } from '../../system/files';
import { isThisHost } from '../../system/hosts';
import { countOf } from '../../system/text';
import type { Catalog } from '../catalog/catalog';
import type { Entry } from '../catalog/entry';
import type { Context } from '../context';
import { ask, type Controls } from '../controls';
import { skipped } from '../outcomes';
import { isWorktree } from '../parts/traits';
import {
  flawOf,
  inspect,
  repositoryOf,
  workIn,
  type Work,
  type WorktreePart,
} from '../parts/worktree/inspect';
import { discardQuestion, purgeQuestion } from '../questions';
import { partsIn } from '../trash/manifest';
import { Payload } from '../trash/payload';
import type { PurgeTarget } from './check';

/** The worktrees that a purge may remove, by path, each with the ids of the work that may go with it. */
export type Consent = ReadonlyMap<string, string[]>;

interface Owned {
  session: Session;
  part: WorktreePart;
}

async function worktreeOf({ stored, tombstone }: Entry): Promise<WorktreePart | undefined> {
  if (!tombstone) return stored.worktree;
  if (tombstone.parts) return tombstone.parts.find(isWorktree);
  const manifest = await new Payload(tombstone).readManifest().catch(() => undefined);
  return manifest && partsIn(manifest).find(isWorktree);
}

async function worktreesOf(entries: readonly Entry[]): Promise<Owned[]> {
  const owned = async (entry: Entry): Promise<Owned[]> => {
    const part = await worktreeOf(entry);
    return part ? [{ session: entry.session, part }] : [];
  };
  return (await pMap(entries, owned, { concurrency: FILE_CONCURRENCY })).flat();
}

/** Leaves out the sessions whose worktree another host owns, and adds their outcomes to `settled`. */
export async function withoutOtherHosts<E extends Entry>(
  { env }: Context,
  entries: readonly E[],
  settled: Outcome[],
): Promise<E[]> {
  const foreign = new Set<Session>();
  for (const { session, part } of await worktreesOf(entries)) {
    if (!part.host || isThisHost(env, part.host)) continue;
    foreign.add(session);
    const verb = session.state === 'live' ? 'Delete' : 'Purge';
    const reason = `Its worktree ${part.path} belongs to the host ${part.host}. ${verb} it there.`;
    settled.push(skipped(session, 'session/other-host', reason));
  }
  return entries.filter(({ session }) => !foreign.has(session));
}

/** A dry run asks no question that could name them. */
export async function warnOfWorktrees(
  { warnings }: Context,
  targets: readonly Entry[],
): Promise<void> {
  for (const { session, part } of await worktreesOf(targets)) {
    if (!flawOf(part))
      warnings.add(`Purging ${session.sessionId} also removes the worktree ${part.path}.`);
  }
}

/** Asks for a purge, naming its worktrees, and then once more if any of them holds unsaved work. */
export async function confirmPurge(
  context: Context,
  targets: readonly Entry[],
  controls: Controls,
): Promise<{ answer: Answer; consent: Consent }> {
  const owned = (await worktreesOf(targets)).filter(({ part }) => !flawOf(part));
  const named = new Map(
    owned.map(({ session, part }) => [
      session,
      `the worktree ${part.path}, ignored files included, and the branch ${part.branch}`,
    ]),
  );
  const answer = await ask(
    controls,
    await purgeQuestion(
      targets.map(({ session }) => session),
      named,
    ),
  );
  const consent = new Map<string, string[]>();
  if (answer === 'declined' || answer === 'cancelled') return { answer, consent };

  const unsaved: (Owned & { work: Work })[] = [];
  for (const { session, part } of owned) {
    const work = await unsavedWork(context, part, owned);
    if (work?.ids.length) unsaved.push({ session, part, work });
    else consent.set(part.path, []);
  }
  if (unsaved.length === 0 || answer === 'unavailable') return { answer, consent };
  const lines = unsaved.map(({ session, part, work }) => ({ session, work: describe(part, work) }));
  const second = await ask(controls, await discardQuestion(lines));
  if (second === 'accepted') for (const { part, work } of unsaved) consent.set(part.path, work.ids);
  return { answer: second === 'cancelled' ? second : answer, consent };
}

/** `undefined` when git cannot say. No work is then given up, so the cleanup can lose none. */
async function unsavedWork(
  { env }: Context,
  part: WorktreePart,
  all: readonly Owned[],
): Promise<Work | undefined> {
  const going = all
    .filter((other) => repositoryOf(other.part) === repositoryOf(part))
    .map((other) => other.part.branch);
  return inspect(env, part)
    .then((found) => workIn(found, part, going))
    .catch(() => undefined);
}

function describe({ path, branch }: WorktreePart, { changedFiles, commits }: Work): string {
  const facts = [
    changedFiles > 0 ? countOf(changedFiles, 'uncommitted file') : [],
    commits > 0 ? `${countOf(commits, 'commit')} only on ${branch}` : [],
  ];
  return `${path}: ${facts.flat().join(' and ')}`;
}

/** Writes the consent into each worktree's part. A worktree that has none goes to `remaining` instead. */
export async function applyConsent(
  consent: Consent,
  catalog: Catalog,
  found: ReadonlyMap<PurgeTarget, Traces>,
): Promise<ReadonlyMap<PurgeTarget, Traces>> {
  const owners = [...found].filter(([, { parts }]) => parts.some(isWorktree));
  const agents = new Set(owners.map(([{ entry }]) => entry.session.agent));
  const purged = new Set([...found.keys()].map(({ entry }) => entry));
  const staying = catalog.trashed.filter(
    (entry) => agents.has(entry.session.agent) && !purged.has(entry),
  );
  const shared = new Set((await worktreesOf(staying)).map(({ part }) => part.path));
  const whyKept = (part: WorktreePart): string | undefined => {
    if (shared.has(part.path)) return 'A session in the trash uses it too.';
    if (consent.has(part.path)) return undefined;
    return `It was kept, with the branch ${part.branch}: nobody said yes to losing its unsaved work. Remove it with git worktree remove --force.`;
  };

  const settled = new Map(found);
  for (const [target, traces] of owners) {
    const remaining = [...traces.remaining];
    const parts = traces.parts.flatMap((part): Part | [] => {
      if (!isWorktree(part)) return part;
      const why = flawOf(part) ?? whyKept(part);
      if (!why) return { ...part, givenUp: consent.get(part.path) };
      remaining.push({ path: part.path, why });
      return [];
    });
    settled.set(target, { ...traces, parts, remaining });
  }
  return settled;
}

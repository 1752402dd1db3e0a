import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../system/errors';
import { exists, namesIn } from '../../system/files';
import { copyKey, idKey, readCatalog, type Catalog, type TrashedEntry } from '../catalog';
import { returnBoundaries, type Context } from '../context';
import { counter, type Controls } from '../controls';
import { familyIds } from '../dependents';
import { exclusively } from '../exclusive';
import { cancelled, failed, failedWith, outcomeOf, RegistryError, resultOf } from '../outcomes';
import { firstConflict, type Cargo } from '../parts/transfer';
import type { Outcome, Result } from '../results';
import {
  ambiguity,
  assertKnownAgent,
  finder,
  newestFirst,
  notFound,
  subjectOf,
  type SessionRef,
} from '../select';
import { eachSurviving } from '../steps/journal';
import { openPayload, returnToStore } from '../steps/return-to-store';
import { returnedFolder } from '../trash/site';
import type { Tombstone } from '../trash/tombstones';
import { reopenInEditor } from './hand-over';
import { Plan } from './plan';

export async function restoreSessions(
  context: Context,
  refs: readonly SessionRef[],
  controls: Controls,
): Promise<Result> {
  for (const ref of refs) assertKnownAgent(context, ref);
  const change = { subjects: refs.map(subjectOf), signal: controls.signal };
  const outcomes = await exclusively(
    context,
    { ...change, failure: 'session/restore-failed' },
    async () => {
      const catalog = await readCatalog(context);
      const { targets, settled } = plan(catalog, refs);
      const checked = withoutStranded(
        await check(context, catalog, targets, controls),
        targets,
        catalog,
      );
      return [
        ...(await execute(context, checked.targets, controls)),
        ...checked.settled,
        ...settled,
      ];
    },
  );
  await reopenInEditor(context, outcomes, controls);
  return resultOf('not_needed', [], outcomes);
}

/** Completes the restores that a person began in the system's trash. */
export async function completeReturns(context: Context): Promise<void> {
  const folder = returnedFolder(context);
  if (context.configError || (await namesIn(folder).catch(() => [])).length === 0) return;
  const { tombstones } = await context.tombstones.read();
  const returned = tombstones.filter(
    ({ state, payload }) =>
      state === 'tombstoned' && path.dirname(payload) === folder && fs.existsSync(payload),
  );
  const impatient = { ...context, limits: { ...context.limits, lockWaitMs: 0 } };
  const { outcomes } = await restoreSessions(
    impatient,
    returned.map(({ deletionId }) => ({ id: deletionId })),
    {},
  );
  for (const { sessionId, code, reason } of outcomes) {
    if (code && code !== 'registry/busy')
      context.warnings.add(`${sessionId} came back from the system's trash, but: ${reason}`);
  }
}

function plan(catalog: Catalog, refs: readonly SessionRef[]): Plan<TrashedEntry> {
  const planned = new Plan<TrashedEntry>();
  const find = finder(catalog);
  for (const ref of refs) {
    const matches = find(ref);
    const [live] = matches.live;
    const wanted = matches.trashed.length > 0 || live ? matches.trashed : matches.trashedParents;
    planned.add(
      ambiguity(ref, matches, wanted) ??
        wanted[0] ??
        (live
          ? outcomeOf(live.session, 'already_active')
          : { ...notFound(ref), code: 'session/restore-missing' }),
    );
  }
  // A fork cannot resume without its source, so that comes back too.
  const returning = new Set(planned.targets);
  for (const { tombstone } of returning) {
    for (const id of tombstone.dependsOn ?? []) {
      const { live, trashed, trashedParents } = find({ id, agent: tombstone.agent });
      const sources = newestFirst([...trashed, ...trashedParents]);
      if (!sources[0] || live.length > 0 || sources.some((source) => returning.has(source)))
        continue;
      returning.add(sources[0]);
      planned.add(sources[0]);
    }
  }
  return planned;
}

/** Finds what would stop each restore, before anything moves. */
async function check(
  context: Context,
  catalog: Catalog,
  targets: readonly TrashedEntry[],
  { signal }: Controls,
): Promise<Plan<TrashedEntry>> {
  const checked = new Plan<TrashedEntry>();
  const boundary = returnBoundaries(context);
  const occupied = new Set(catalog.live.map(({ session }) => copyKey(session)));
  for (const entry of targets) {
    const { tombstone } = entry;
    try {
      if (tombstone.state === 'purging') throw missing('It is partly purged. Purge it again.');
      // Recovery has just tried it again.
      if (tombstone.problem) throw new Error(tombstone.problem);
      const cargo = await openPayload(tombstone, boundary(tombstone));
      if (!cargo) throw missing(whereItWent(tombstone));
      if (await lacksMainPart(cargo))
        throw missing(`Its conversation is gone from ${tombstone.payload}.`);
      if (occupied.has(copyKey(tombstone))) {
        const reason =
          'A live session now stands in its place. Delete that one, then restore again.';
        checked.add({
          ...failed(tombstone, 'session/restore-conflict', reason),
          blockedBy: tombstone.location,
        });
        continue;
      }
      const place = await firstConflict(cargo);
      if (place) {
        const reason = `Something else now stands at ${place}. Move it away, then restore again.`;
        throw new RegistryError('session/restore-conflict', reason);
      }
      occupied.add(copyKey(tombstone));
      checked.add(signal?.aborted ? cancelled(tombstone) : entry);
    } catch (error) {
      checked.add(failedWith(tombstone, error, 'session/restore-failed'));
    }
  }
  return checked;
}

async function lacksMainPart({ items: [main] }: Cargo): Promise<boolean> {
  if (!main || (await exists(main.slot))) return false;
  if (main.part.kind === 'owned') return !(await exists(main.part.path));
  return main.part.kind === 'rows' && main.part.essential === true;
}

function whereItWent({ system, payload }: Tombstone): string {
  if (system?.kind !== 'windows') return `Its payload is gone from ${payload}.`;
  return `It is in the Recycle Bin. Open that, right-click the folder ${path.basename(payload)} and choose Restore; the session then comes back.`;
}

/** A fork stays in the trash with a source that cannot return, since it could not resume. */
function withoutStranded(
  checked: Plan<TrashedEntry>,
  wanted: readonly TrashedEntry[],
  { live }: Catalog,
): Plan<TrashedEntry> {
  const result = new Plan<TrashedEntry>();
  const going = new Set(checked.targets);
  const staying = new Set(wanted.filter((entry) => !going.has(entry)));
  for (const source of staying) {
    const { agent, sessionId } = source.tombstone;
    if (live.some(({ session }) => idKey(session) === idKey(source.session))) continue;
    const ids = familyIds(source);
    for (const fork of going) {
      const { tombstone } = fork;
      if (tombstone.agent !== agent || !tombstone.dependsOn?.some((id) => ids.includes(id)))
        continue;
      going.delete(fork);
      staying.add(fork);
      const reason = `It cannot resume without ${sessionId}, which could not be restored.`;
      result.add(failed(tombstone, 'session/restore-conflict', reason));
    }
  }
  for (const item of [...going, ...checked.settled]) result.add(item);
  return result;
}

function missing(reason: string): RegistryError {
  return new RegistryError('session/restore-missing', reason);
}

async function execute(
  context: Context,
  targets: readonly TrashedEntry[],
  controls: Controls,
): Promise<Outcome[]> {
  const restoring = targets.map(({ tombstone }): Tombstone => ({
    ...tombstone,
    state: 'restoring',
  }));
  const unstarted = new Map<Tombstone, unknown>();
  await eachSurviving(restoring, unstarted, async (tombstone) => {
    controls.signal?.throwIfAborted();
    await context.tombstones.write(tombstone);
  });
  const started = restoring.filter((tombstone) => !unstarted.has(tombstone));
  const stuck = await returnToStore(
    context,
    started,
    counter(controls, 'Restoring', started.length),
  );

  return restoring.map((tombstone) => {
    if (!unstarted.has(tombstone) && !stuck.has(tombstone)) {
      return {
        ...outcomeOf(tombstone, 'restored'),
        files: tombstone.files,
        bytes: tombstone.bytes,
      };
    }
    const error = unstarted.get(tombstone) ?? stuck.get(tombstone);
    if (error === controls.signal?.reason) return cancelled(tombstone);
    const reason = `${messageOf(error)}. Nothing is lost: remove the cause, then restore again.`;
    return failed(tombstone, 'session/restore-failed', reason);
  });
}

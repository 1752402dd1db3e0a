import type { Outcome } from '../../model/result';
import { groupBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { refreshActivity } from '../catalog/activity';
import type { Catalog } from '../catalog/catalog';
import { spareNeeded } from '../catalog/dependents';
import { idKey, type LiveEntry } from '../catalog/entry';
import { trashedEntry } from '../catalog/make-entries';
import type { Context } from '../context';
import { counter, type Controls } from '../controls';
import { cancelled, failed, failedUnchanged, outcomeOf, RegistryError } from '../outcomes';
import { needsRoom, removalsFor } from '../parts/traits';
import { transfer } from '../parts/transfer';
import { protectedParentsOf, retireCopies } from '../protect/retire';
import { returnToStore } from '../restore/return-to-store';
import { Destination } from '../trash/destination';
import { takeInventory } from '../trash/inventory';
import { eachSurviving } from '../trash/journal';
import { copyNameOf } from '../trash/safety-copies';
import { recycle } from '../trash/system/recycle-bin';
import type { Tombstone } from '../trash/tombstones';
import { prepareDeletions, type Deletion } from './prepare';

export interface MoveOptions extends Controls {
  /** The error to roll a session back with, if its activity no longer allows the move. */
  objection(entry: LiveEntry): RegistryError | undefined;
  purgeFollows?: boolean;
}

/** Under the lock: moves sessions to the trash. Each ends wholly there, or as it was. */
export async function moveToTrash(
  context: Context,
  targets: readonly LiveEntry[],
  catalog: Catalog,
  options: MoveOptions,
): Promise<Outcome[]> {
  const destination = new Destination(context, options.purgeFollows ? 'temporary' : 'configured');
  const { deletions, refusals } = await prepareDeletions(context, destination, targets, catalog);
  // Those copies hold the subagents that leave, and are made again afterwards.
  await retireCopies(
    context,
    protectedParentsOf(catalog, targets).map((heir) => ({ name: copyNameOf(heir.session), heir })),
  );
  const errors = new Map<Deletion, unknown>();
  const copies = groupBy(
    [...catalog.live, ...catalog.trashed.filter(({ tombstone }) => !tombstone.isRemainder)],
    ({ session }) => idKey(session),
  );
  await eachSurviving(deletions, errors, async (deletion) => {
    options.signal?.throwIfAborted();
    // Rewriting or copying a shared file needs room, so leave that to the purge, which frees some first.
    // Not when the id has a second copy: the purge keeps that id's history lines.
    if (options.purgeFollows && copies.get(idKey(deletion.entry.session))?.length === 1)
      deletion.items = deletion.items.filter(({ part }) => !needsRoom(part));
    await beginDeletion(context, deletion);
  });
  return [
    ...refusals,
    ...(await completeDeletions(context, deletions, options, catalog.live, errors)),
  ];
}

/** The journal comes before anything moves. */
export async function beginDeletion(
  context: Context,
  { tombstone, payload, manifest }: Deletion,
): Promise<void> {
  await context.tombstones.write(tombstone);
  await payload.create(manifest);
}

/** Takes the parts of deletions that have begun, and commits or rolls back each. */
export async function completeDeletions(
  context: Context,
  deletions: readonly Deletion[],
  options: MoveOptions,
  live: readonly LiveEntry[] = [],
  errors = new Map<Deletion, unknown>(),
): Promise<Outcome[]> {
  const surviving = (): Deletion[] => deletions.filter((deletion) => !errors.has(deletion));
  const onSessionDone = counter(options, 'Deleting', deletions.length);
  const failures = await transfer(context, 'take', surviving(), {
    signal: options.signal,
    onSessionDone,
  });
  for (const [deletion, error] of failures) errors.set(deletion, error);

  // An agent does not wait for our lock, so one may have opened a session while it moved.
  const moved = surviving().map(({ entry }) => entry);
  context.processes.noteMove();
  const now = await refreshActivity(context, moved);
  for (const deletion of surviving()) {
    const objection = options.objection(now(deletion.entry));
    if (objection) errors.set(deletion, objection);
  }

  // A fork that has failed stays, and so must its source.
  const free = new Set(
    spareNeeded(
      surviving().map(({ entry }) => entry),
      live,
      'delete',
    ).free,
  );
  const needed = new RegistryError(
    'session/has-dependents',
    'A fork that needs it could not be deleted.',
  );
  for (const deletion of surviving()) if (!free.has(deletion.entry)) errors.set(deletion, needed);

  await eachSurviving(deletions, errors, (deletion) => commit(context, deletion));

  // A record that stays is forgotten later, and a restore cancels it too.
  await context.schedule
    .cancel(surviving().map(({ tombstone }) => tombstone))
    .catch(() => undefined);

  const stuck = await rollBack(context, [...errors.keys()]);
  // A purge takes the safety copies itself.
  if (!options.purgeFollows) await retireCopiesOf(context, surviving());
  return deletions.map((deletion) => {
    if (!errors.has(deletion)) return deleted(deletion);
    return failure(deletion, errors.get(deletion), stuck.has(deletion.tombstone), options.signal);
  });
}

/** A copy that stayed would bring its session back once the trash had been emptied. */
async function retireCopiesOf(context: Context, deletions: readonly Deletion[]): Promise<void> {
  const retirees = deletions
    .filter(({ entry }) => entry.session.protected)
    .map(({ tombstone }) => ({
      name: copyNameOf(tombstone),
      heir: trashedEntry(context, tombstone),
    }));
  await retireCopies(context, retirees);
}

async function commit(context: Context, deletion: Deletion): Promise<void> {
  const { payload, tombstone, items } = deletion;
  const size = await payload.seal(deletion.manifest);
  const inventory = await takeInventory(payload.folder, deletion.manifest);
  deletion.manifest = { ...deletion.manifest, ...size, ...inventory, complete: true };
  await payload.writeManifest(deletion.manifest);
  const committed: Tombstone = { ...tombstone, ...size, state: 'tombstoned' };
  if (tombstone.system?.kind !== 'windows') return context.tombstones.write(committed);
  // A purge cannot read `trash.json` in the Recycle Bin.
  const parts = removalsFor(items.map(({ part }) => part));
  await context.tombstones.write({ ...committed, parts });
  await recycle(context.env, payload.folder);
}

export async function rollBack(
  context: Context,
  deletions: readonly Deletion[],
): Promise<Map<Tombstone, unknown>> {
  const tombstones = deletions.map(({ tombstone }) => tombstone);
  // A commit can fail after its record landed. If we died now, that record would be a lie.
  const landed = new Set<string>();
  if (tombstones.length > 0) {
    for (const { state, deletionId } of (await context.tombstones.read()).tombstones) {
      if (state === 'tombstoned') landed.add(deletionId);
    }
  }
  const errors = new Map<Tombstone, unknown>();
  await eachSurviving(tombstones, errors, async (tombstone) => {
    if (landed.has(tombstone.deletionId)) await context.tombstones.write(tombstone);
  });
  const returning = tombstones.filter((tombstone) => !errors.has(tombstone));
  return new Map([...errors, ...(await returnToStore(context, returning)).errors]);
}

function deleted({ manifest, payload, tombstone }: Deletion): Outcome {
  const { unreached: behindLinks, left = [] } = manifest;
  const reason = `Left in place, behind a link that leads out of the store: ${behindLinks.join(', ')}`;
  return {
    ...outcomeOf(manifest, 'deleted'),
    trashedTo: tombstone.system?.kind === 'windows' ? null : payload.folder,
    files: manifest.files,
    bytes: manifest.bytes,
    deletedAgents: manifest.subagents,
    deletedTodos: manifest.todos,
    ...(behindLinks.length > 0 && { reason }),
    ...(left.length > 0 && { remaining: left }),
  };
}

function failure(
  { entry: { session } }: Deletion,
  error: unknown,
  stuck: boolean,
  signal: AbortSignal | undefined,
): Outcome {
  if (stuck) {
    const reason = `${messageOf(error)}. Nothing is lost: the Trash shows it until it can be put back.`;
    return failed(session, 'session/delete-failed', reason);
  }
  if (signal?.aborted && error === signal.reason) return cancelled(session);
  if (error instanceof RegistryError) return failed(session, error.code, error.message);
  return failedUnchanged(session, 'session/delete-failed', error);
}

import { randomUUID } from 'node:crypto';
import { groupBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import type { Boundary } from '../../system/paths';
import type { Footprint } from '../agent';
import { liveSessionsOf, refreshUsage, type Catalog, type LiveEntry } from '../catalog';
import { boundaryOf, type Context } from '../context';
import { counter, type Controls } from '../controls';
import { spareNeeded } from '../dependents';
import { cancelled, failed, outcomeOf, RegistryError } from '../outcomes';
import { confine, transfer, type Cargo } from '../parts/transfer';
import type { Outcome } from '../results';
import { Destination } from '../trash/destination';
import { FORMAT } from '../trash/format';
import { contentsOf, Payload, type Manifest } from '../trash/payload';
import type { Tombstone } from '../trash/tombstones';
import { eachSurviving } from './journal';
import { returnToStore } from './return-to-store';

interface Deletion extends Cargo {
  entry: LiveEntry;
  tombstone: Tombstone;
  manifest: Manifest;
  payload: Payload;
}

export interface MoveOptions extends Controls {
  /** The error to roll a session back with, if its activity no longer allows the move. */
  objection(entry: LiveEntry): RegistryError | undefined;
}

/** Under the lock: moves sessions to the trash. Each ends wholly there, or as it was. */
export async function moveToTrash(
  context: Context,
  targets: readonly LiveEntry[],
  catalog: Catalog,
  options: MoveOptions,
): Promise<Outcome[]> {
  if (targets.length === 0) return [];
  const { deletions, refusals } = await prepare(context, targets, catalog);
  const errors = new Map<Deletion, unknown>();
  const surviving = (): Deletion[] => deletions.filter((deletion) => !errors.has(deletion));

  await eachSurviving(deletions, errors, async ({ tombstone, payload, manifest }) => {
    options.signal?.throwIfAborted();
    await context.tombstones.write(tombstone);
    await payload.create(manifest);
  });

  const onSessionDone = counter(options, 'Deleting', deletions.length);
  const failures = await transfer('take', surviving(), { signal: options.signal, onSessionDone });
  for (const [deletion, error] of failures) errors.set(deletion, error);

  // An agent does not wait for our lock, so one may have opened a session while it moved.
  const moved = surviving();
  (await refreshUsage(moved.map(({ entry }) => entry))).forEach((entry, index) => {
    const objection = options.objection(entry);
    if (objection) errors.set(moved[index] as Deletion, objection);
  });

  // A fork that has failed stays, and so must its source.
  const leaving = new Map(surviving().map((deletion) => [deletion.entry, deletion]));
  const { free } = spareNeeded([...leaving.keys()], catalog.live, 'delete');
  for (const entry of free) leaving.delete(entry);
  for (const deletion of leaving.values()) {
    errors.set(
      deletion,
      new RegistryError('session/has-dependents', 'A fork that needs it could not be deleted.'),
    );
  }

  await eachSurviving(deletions, errors, (deletion) => commit(context, deletion));

  const stuck = await rollBack(context, [...errors.keys()]);
  const outcomes = deletions.map((deletion) => {
    if (!errors.has(deletion)) return deleted(deletion);
    return failure(deletion, errors.get(deletion), stuck.has(deletion.tombstone), options.signal);
  });
  return [...refusals, ...outcomes];
}

async function prepare(
  context: Context,
  targets: readonly LiveEntry[],
  catalog: Catalog,
): Promise<{ deletions: Deletion[]; refusals: Outcome[] }> {
  const destination = await Destination.open(context);
  const deletions: Deletion[] = [];
  const refusals: Outcome[] = [];
  for (const [agent, own] of groupBy(targets, (entry) => entry.agent)) {
    const boundary = boundaryOf(context, agent.id);
    const stored = own.map((entry) => entry.stored);
    const footprints = agent.footprints(stored, liveSessionsOf(catalog, agent.id));
    for (const [index, entry] of own.entries()) {
      try {
        const footprint = (await footprints)[index] as Footprint;
        deletions.push(await describe(context, destination, boundary, entry, footprint));
      } catch (error) {
        refusals.push(
          failed(
            entry.session,
            'session/delete-failed',
            `${messageOf(error)}. The session is as it was.`,
          ),
        );
      }
    }
  }
  return { deletions, refusals };
}

async function describe(
  { env }: Context,
  destination: Destination,
  boundary: Boundary,
  entry: LiveEntry,
  footprint: Footprint,
): Promise<Deletion> {
  const { inside: parts, outside } = await confine(footprint.parts, boundary);
  if (parts[0] !== footprint.parts[0])
    throw new Error(`${outside[0]?.path} lies behind a link out of the store`);
  const { subagents = [], todos = 0, renewal = {} } = footprint;
  const { sessionId, agent, title, cwd, updatedAt, location, bytes } = entry.session;
  const { projectNames, lineage, forkedFrom, dependsOn } = entry.stored;
  const now = destination.time;
  const facts = {
    format: FORMAT,
    deletionId: randomUUID(),
    sessionId,
    agent,
    title,
    cwd,
    updatedAt,
    deletedAt: now.toISOString(),
    host: env.hostname,
    location,
    projectNames,
    lineage,
    forkedFrom,
    dependsOn,
    subagents,
    files: 0,
    bytes,
  } as const;
  const tombstone: Tombstone = {
    ...facts,
    state: 'deleting',
    payload: await destination.reserve(sessionId),
    volume: destination.volume,
    blobs: parts.filter((part) => part.kind === 'blob').map((part) => part.path),
  };
  const manifest: Manifest = {
    ...facts,
    todos,
    renewal,
    unreached: outside.map((part) => part.path),
    contents: contentsOf(parts),
  };
  const payload = new Payload(tombstone);
  return { entry, tombstone, manifest, payload, items: payload.place(manifest) };
}

async function commit(context: Context, deletion: Deletion): Promise<void> {
  const size = await deletion.payload.seal();
  deletion.manifest = { ...deletion.manifest, ...size };
  await deletion.payload.writeManifest(deletion.manifest);
  await context.tombstones.write({ ...deletion.tombstone, ...size, state: 'tombstoned' });
}

async function rollBack(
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
  return new Map([...errors, ...(await returnToStore(context, returning))]);
}

function deleted({ manifest, payload }: Deletion): Outcome {
  const { unreached } = manifest;
  const reason = `Left in place, behind a link that leads out of the store: ${unreached.join(', ')}`;
  return {
    ...outcomeOf(manifest, 'deleted'),
    trashedTo: payload.folder,
    files: manifest.files,
    bytes: manifest.bytes,
    deletedAgents: manifest.subagents,
    deletedTodos: manifest.todos,
    ...(unreached.length > 0 && { reason }),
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
  return failed(session, 'session/delete-failed', `${messageOf(error)}. The session is as it was.`);
}

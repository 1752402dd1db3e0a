import path from 'node:path';
import type { Outcome, Remaining, Result, Session } from '../../model/result';
import { sum, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { exists, syncFolder } from '../../system/files';
import { fs } from '../../system/fs';
import { formatBytes } from '../../system/text';
import { readCatalog, type Catalog } from '../catalog/catalog';
import { idKey } from '../catalog/entry';
import type { Context } from '../context';
import { counter, type Controls } from '../controls';
import { exclusively } from '../exclusive';
import { failed, outcomeOf, resultOf } from '../outcomes';
import { frameOf } from '../parts/frames';
import { takeSteps } from '../parts/steps';
import { freeOnDisk } from '../protect/limit';
import { protectAtOnce } from '../protect/at-once';
import { heldBack } from '../restore/remainder';
import { returnToStore } from '../restore/return-to-store';
import { Payload, payloadName } from '../trash/payload';
import type { Tombstone } from '../trash/tombstones';
import { isFolderHere } from './folders';
import { readPack, type Pack } from './read-pack';
import { withScratch } from './scratch';
import { stage, type Staged } from './stage';
import {
  missingProjects,
  notUnpacked,
  planUnpack,
  projectMapper,
  sessionOf,
  type Arrival,
  type MissingProject,
} from './unpack-plan';

export interface UnpackRequest {
  file: string;
  /** Where projects of the archive are on this machine. */
  map?: [from: string, to: string][];
  dryRun?: boolean;
}

export interface PackSummary {
  sessions: Session[];
  missing: MissingProject[];
}

export async function inspectPack(
  context: Context,
  file: string,
  { signal }: Controls,
): Promise<PackSummary> {
  const pack = await readPack(context, path.resolve(file), { signal });
  const sessions = pack.sessions.map((each) => sessionOf(context, pack, each));
  return { sessions, missing: await missingProjects(context, pack) };
}

export async function unpackSessions(
  context: Context,
  { file: given, map = [], dryRun }: UnpackRequest,
  controls: Controls,
): Promise<Result> {
  const [file, { signal }] = [path.resolve(given), controls];
  const pack = await readPack(context, file, { signal });
  const projectOf = await projectMapper(context, pack, map);
  const list = (): Promise<Catalog> =>
    readCatalog(context, unique(pack.sessions.map(({ agent }) => agent)));
  if (dryRun) {
    const { arrivals, settled } = await planUnpack(context, await list(), pack, projectOf);
    const planned = arrivals.map(({ session }) => session);
    return { ...resultOf('not_needed', planned, settled), planned };
  }
  const subjects = pack.sessions.map((each) => sessionOf(context, pack, each));
  const outcomes = await exclusively(
    context,
    { subjects, failure: 'session/move-failed', signal },
    async () => {
      const catalog = await list();
      const { arrivals, settled } = await planUnpack(context, catalog, pack, projectOf);
      if (arrivals.length === 0) return settled;
      const arrived = await withScratch(context, async (scratch) => {
        await extract(context, file, pack, arrivals, scratch, signal);
        const staged = await stageAll(context, catalog, arrivals, scratch, settled, controls);
        return begin(context, catalog, staged, settled);
      });
      return [...(await complete(context, arrived, controls)), ...settled];
    },
  );
  await protectAtOnce(context, subjects);
  return resultOf('not_needed', [], outcomes);
}

async function extract(
  context: Context,
  file: string,
  pack: Pack,
  arrivals: readonly Arrival[],
  into: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  const members = arrivals.flatMap(({ packed }) => packed.parts.map(({ member }) => member));
  const wanted = new Set([...members, ...members.map(frameOf)]);
  const bytes = sum([...wanted].map((member) => pack.sizes.get(member)?.bytes ?? 0));
  if (bytes > (await freeOnDisk(context)))
    throw new Error(`The archive needs ${formatBytes(bytes)}, which the disk does not have free.`);
  const again = await readPack(context, file, {
    signal,
    into,
    isWanted: (each) => wanted.has(each),
  });
  if (JSON.stringify([again, ...again.sizes]) !== JSON.stringify([pack, ...pack.sizes]))
    throw new Error(`${file} has changed meanwhile.`);
}

async function stageAll(
  context: Context,
  { live }: Catalog,
  arrivals: readonly Arrival[],
  scratch: string,
  settled: Outcome[],
  controls: Controls,
): Promise<Staged[]> {
  const count = counter(controls, 'Checking', arrivals.length);
  let staged: Staged[] = [];
  for (const arrival of arrivals) {
    controls.signal?.throwIfAborted();
    try {
      const ready = await stage(context, arrival, scratch);
      const manifest = await new Payload(ready.tombstone).readManifest();
      // It throws if the agent would not take the conversation now.
      if (manifest) await heldBack(context, ready.tombstone, manifest);
      staged.push(ready);
    } catch (error) {
      settled.push(notUnpacked(arrival.session, error));
    }
    count();
  }
  // A fork cannot resume without a source that was refused.
  const present = new Set(live.map(({ session }) => idKey(session)));
  for (let before = Infinity; staged.length < before;) {
    before = staged.length;
    const going = new Set(staged.map(({ arrival }) => arrival));
    const refused = new Set(
      arrivals.flatMap((each) => (going.has(each) ? [] : idKey(each.packed))),
    );
    staged = staged.filter(({ arrival: { packed, session } }) => {
      const keys = (packed.dependsOn ?? []).map((sessionId) => idKey({ ...packed, sessionId }));
      const isStranded = keys.some((key) => refused.has(key) && !present.has(key));
      if (isStranded)
        settled.push(notUnpacked(session, 'it needs a session that was not unpacked'));
      return !isStranded;
    });
  }
  return staged;
}

/** The journal comes first. From the moment that a payload is in the trash, a recovery restores it. */
async function begin(
  context: Context,
  { marks }: Catalog,
  staged: readonly Staged[],
  settled: Outcome[],
): Promise<Staged[]> {
  const trash = path.join(context.home, 'trash');
  const begun: Staged[] = [];
  for (const each of staged) {
    const { packed, session } = each.arrival;
    const tombstone = {
      ...each.tombstone,
      payload: await freePlace(context, trash, session.sessionId),
    };
    try {
      const [failure] = (await takeSteps(context, new Map([[each, each.preparations]]))).values();
      if (failure) throw failure.error;
      await context.tombstones.write(tombstone);
      // Retention counts from here, as after a restore. A mark that is here already stays.
      const restoredAt = context.config.retentionDays ? tombstone.deletedAt : undefined;
      const { pinned, label } = packed;
      await context.marks.change(packed, { pinned, label, restoredAt, ...marks.of(packed) });
      await fs.rename(each.tombstone.payload, tombstone.payload);
      begun.push({ ...each, tombstone });
    } catch (error) {
      await context.tombstones.remove(tombstone).catch(() => undefined);
      settled.push(notUnpacked(session, error));
    }
  }
  await syncFolder(trash).catch(() => undefined);
  return begun;
}

async function freePlace({ env }: Context, trash: string, sessionId: string): Promise<string> {
  for (let time = env.now().getTime(); ; time++) {
    const place = path.join(trash, payloadName(sessionId, new Date(time)));
    if (!(await exists(place))) return place;
  }
}

async function complete(
  context: Context,
  begun: readonly Staged[],
  controls: Controls,
): Promise<Outcome[]> {
  const tombstones = begun.map(({ tombstone }) => tombstone);
  const { errors, remainders } = await returnToStore(
    context,
    tombstones,
    counter(controls, 'Unpacking', begun.length),
  );
  const outcomes: Outcome[] = [];
  for (const { arrival, tombstone, left } of begun) {
    const reason = `${messageOf(errors.get(tombstone))}. It waits in the Trash: remove the cause, then restore it.`;
    outcomes.push(
      errors.has(tombstone)
        ? failed(tombstone, 'session/move-failed', reason)
        : await unpacked(arrival, tombstone, left, remainders.get(tombstone) ?? []),
    );
  }
  return outcomes;
}

async function unpacked(
  { session }: Arrival,
  { files, bytes, payload }: Tombstone,
  left: readonly Remaining[],
  inTrash: readonly Remaining[],
): Promise<Outcome> {
  const { movedTo } = session;
  const isHomeless = movedTo !== undefined && !(await isFolderHere(movedTo));
  return {
    ...outcomeOf(session, 'unpacked'),
    files,
    bytes,
    movedTo,
    ...(isHomeless && {
      reason: "Its project's folder is not here. Once it is, relink the project.",
    }),
    ...(left.length + inTrash.length > 0 && { remaining: [...left, ...inTrash] }),
    ...(inTrash.length > 0 && { trashedTo: payload }),
  };
}

import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { Step } from '../../model/moving';
import type { Remaining } from '../../model/result';
import { exists, makeFolder, removeTree } from '../../system/files';
import { fs } from '../../system/fs';
import { firstDifference } from '../../system/move';
import { Boundary } from '../../system/paths';
import { walk } from '../../system/trees';
import { mountPointOf } from '../../system/volumes';
import type { Context } from '../context';
import { RegistryError } from '../outcomes';
import { siftSaved } from '../parts/carried';
import type { Placed } from '../parts/kind';
import { admitRows } from '../parts/rows/arrival';
import { savedContents, savedName } from '../parts/saved';
import { checkSteps, takeSteps } from '../parts/steps';
import { copiedAs, givesWay, sharedFilesAmong } from '../parts/traits';
import { firstConflict } from '../parts/transfer';
import { FORMAT } from '../trash/format';
import { partsIn, type Manifest } from '../trash/manifest';
import { Payload } from '../trash/payload';
import type { Tombstone } from '../trash/tombstones';
import type { Arrival } from './unpack-plan';

// Under the lock: makes of a session from an archive a payload like any other, as if it had been
// deleted from this machine's store. No store is changed yet.

export interface Staged {
  arrival: Arrival;
  /** Its payload is still in the scratch folder. */
  tombstone: Tombstone;
  /** What its store needs before the restore. */
  preparations: Step[];
  left: Remaining[];
}

const NO_DATABASE =
  'Its agent has not made this database yet, and makes its own index of the session. The archive keeps these rows.';

export async function stage(context: Context, arrival: Arrival, scratch: string): Promise<Staged> {
  const { packed, session, landing, parts, roots } = arrival;
  const { sessionId, subagents, cwd } = packed;
  const { location } = session;
  const archived = parts.map((part, index) => ({
    part,
    savedAt: path.join(scratch, packed.parts[index]?.member ?? ''),
  }));
  const adaptation = await landing.adapt({
    sessionId,
    subagents,
    cwd,
    location,
    ...savedContents(archived),
  });
  const { steps = [], without = [] } = adaptation;
  const edits = steps.filter(({ does }) => does === 'replace');
  await checkSteps(edits, new Boundary([scratch]));
  const [failure] = (await takeSteps(context, new Map([[arrival, edits]]))).values();
  if (failure) throw failure.error;

  const folder = path.join(scratch, randomUUID());
  const contents: Manifest['contents'] = [];
  const left = [...without];
  for (const [index, source] of archived.entries()) {
    const { part } = source;
    if (without.some((each) => each.path === part.path)) continue;
    if (givesWay(part) && (await firstDifference(source.savedAt, part.path))) {
      left.push({ path: part.path, why: 'Another file has its name here, and was kept.' });
      continue;
    }
    const savedAs = savedName(part, index);
    const item = { part, savedAt: path.join(folder, savedAs) };
    if (copiedAs(part) === 'files') await moveFiles(source, item, landing.omits);
    else {
      await siftSaved(part, source.savedAt, item.savedAt, { ...adaptation, onForeign: refuse });
      if (!(await exists(item.savedAt))) continue;
      if (!(await admitRows(item, source.savedAt, adaptation))) {
        left.push({ path: part.path, why: NO_DATABASE });
        continue;
      }
    }
    contents.push({ part, savedAs });
  }
  const tombstone = await seal(context, arrival, folder, contents);
  const preparations = steps.filter(({ does }) => does === 'make-file');
  await checkSteps(preparations, new Boundary(roots));
  return { arrival, tombstone, preparations, left };
}

function refuse(what: string): never {
  throw new Error(`it holds ${what}`);
}

async function moveFiles(
  from: Placed,
  to: Placed,
  omits?: (name: string) => boolean,
): Promise<void> {
  await makeFolder(path.dirname(to.savedAt));
  await fs.rename(from.savedAt, to.savedAt);
  if (!omits) return;
  for await (const { path: file } of walk(to.savedAt))
    if (omits(path.basename(file))) await removeTree(file);
}

async function seal(
  context: Context,
  { packed, session, roots }: Arrival,
  folder: string,
  contents: Manifest['contents'],
): Promise<Tombstone> {
  const { env, home, agents } = context;
  const { sessionId, agent, title, updatedAt, location, movedTo } = session;
  const { subagents, dependsOn } = packed;
  const facts = {
    ...({ format: FORMAT, deletionId: path.basename(folder), host: env.hostname } as const),
    ...{ sessionId, agent, title, cwd: movedTo ?? null, updatedAt, location, subagents, dependsOn },
    ...{ deletedAt: env.now().toISOString(), files: 0, bytes: 0 },
  };
  const manifest: Manifest = {
    ...facts,
    ...{ complete: true, registry: home, todos: 0, renewal: {}, unreached: [] },
    isUnpacked: true,
    contents,
  };
  const tombstone: Tombstone = {
    ...facts,
    state: 'restoring',
    payload: folder,
    volume: await mountPointOf(folder),
    roots,
    setting: agents.find(({ id }) => id === agent)?.stores.setting(location),
    blobs: sharedFilesAmong(partsIn(manifest)),
  };
  const payload = new Payload(tombstone);
  const items = payload.place(manifest);
  // Strictly: what the store has there may be another session's.
  const place = await firstConflict(context, {
    items: items.map(({ part, savedAt }) => ({ part, savedAt })),
  });
  if (place)
    throw new RegistryError('session/restore-conflict', `something else stands at ${place}`);
  const size = await payload.seal(manifest);
  await payload.writeManifest({ ...manifest, ...size });
  return { ...tombstone, ...size };
}

import { randomUUID } from 'node:crypto';
import { groupBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { entryAt, exists } from '../../system/files';
import { resolveLinks, type Boundary } from '../../system/paths';
import type { Footprint } from '../agent';
import { liveSessionsOf, type Catalog } from '../catalog';
import type { LiveEntry } from '../entry';
import { boundaryOf, type Context } from '../context';
import { failed } from '../outcomes';
import type { Part } from '../parts/schema';
import { confine, type Cargo } from '../parts/transfer';
import type { Outcome } from '../results';
import type { Destination } from '../trash/destination';
import { FORMAT } from '../trash/format';
import { contentsOf, type Manifest } from '../trash/manifest';
import { Payload } from '../trash/payload';
import type { Tombstone } from '../trash/tombstones';

export interface Deletion extends Cargo {
  entry: LiveEntry;
  tombstone: Tombstone;
  manifest: Manifest;
  payload: Payload;
}

/** Works out what each delete takes and where it goes. Nothing is written yet but the trash's folder. */
export async function prepareDeletions(
  context: Context,
  destination: Destination,
  targets: readonly LiveEntry[],
  catalog: Catalog,
): Promise<{ deletions: Deletion[]; refusals: Outcome[] }> {
  const deletions: Deletion[] = [];
  const refusals: Outcome[] = [];
  for (const [agent, own] of groupBy(targets, (entry) => entry.agent)) {
    const boundary = boundaryOf(context, agent.id);
    const sessions = own.filter(({ stray }) => !stray);
    const stored = sessions.map((entry) => entry.stored);
    const footprints = agent.footprints(stored, liveSessionsOf(catalog, agent.id));
    // With strays alone nobody awaits it.
    footprints.catch(() => undefined);
    for (const [index, entry] of [...sessions, ...own.filter(({ stray }) => stray)].entries()) {
      try {
        const footprint = entry.stray?.footprint ?? (await footprints)[index];
        if (!footprint) throw new Error('its agent does not describe it');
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
  { env, home }: Context,
  destination: Destination,
  boundary: Boundary,
  entry: LiveEntry,
  footprint: Footprint,
): Promise<Deletion> {
  const { inside: parts, outside } = await confine(footprint.parts, boundary);
  if (parts[0] !== footprint.parts[0]) {
    throw new Error(`${outside[0]?.path} lies behind a link out of the store`);
  }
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
    roots: entry.agent.roots(),
    ...(await destination.reserve(entry)),
    blobs: parts.filter((part) => part.kind === 'blob').map((part) => part.path),
  };
  const manifest: Manifest = {
    ...facts,
    complete: false,
    registry: home,
    todos,
    renewal,
    unreached: [...outside.map((part) => part.path), ...(await linkTargets(parts))],
    contents: contentsOf(parts),
  };
  const payload = new Payload(tombstone);
  return { entry, tombstone, manifest, payload, items: payload.place(manifest) };
}

/** Where a part is itself a link, only the link moves. */
async function linkTargets(parts: readonly Part[]): Promise<string[]> {
  const targets: string[] = [];
  for (const { kind, path } of parts) {
    if (kind !== 'owned' || !(await entryAt(path))?.isSymbolicLink()) continue;
    const target = await resolveLinks(path).catch(() => path);
    if (!(await entryAt(target))?.isSymbolicLink() && (await exists(target))) targets.push(target);
  }
  return targets;
}

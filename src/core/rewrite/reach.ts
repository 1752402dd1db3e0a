import path from 'node:path';
import type { Redaction } from '../../model/agent';
import type { Part } from '../../model/part';
import { notSearched } from '../../model/remaining';
import type { Remaining } from '../../model/result';
import type { Traces, TrashedSession } from '../../model/session';
import { groupBy, uniqueBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { entryAt } from '../../system/files';
import { valueOf } from '../../system/look';
import type { Catalog } from '../catalog/catalog';
import { familyIds } from '../catalog/dependents';
import { idKey, type Entry, type LiveEntry, type TrashedEntry } from '../catalog/entry';
import { footprintsOf } from '../catalog/footprints';
import { agentOf, boundaryOf, returnBoundaries, type Context } from '../context';
import { confineFootprint } from '../delete/prepare';
import { contentsInStore } from '../parts/in-store';
import { textPlacesOf } from '../parts/overwrite';
import { confine } from '../parts/transfer';
import type { PurgeTarget } from '../purge/check';
import { askAgent, findAllTraces } from '../purge/traces';
import { MANIFEST } from '../trash/manifest';
import { Payload } from '../trash/payload';
import { ownRecord, toSurvey, type SurveyedPlace } from './survey';

// All that a purge of a session would reach, as places whose text can be overwritten.

export interface Reach {
  /** The first holds the conversation, unless that is gone. */
  places: SurveyedPlace[];
  /** What may hold a secret, and where no search for it can tell. */
  remaining: Remaining[];
  /** Why its own parts cannot be had. */
  error?: unknown;
}

const BEHIND_LINK = 'It lies behind a link that leads out of the store, and was not looked at.';

export async function reachOf(
  context: Context,
  catalog: Catalog,
  entries: readonly Entry[],
): Promise<Map<Entry, Reach>> {
  const reaches = new Map(
    entries.map((entry): [Entry, Reach] => [entry, { places: [], remaining: [] }]),
  );
  const collector = new Collector(context, reaches);
  await collector.addLive(
    catalog,
    entries.filter((entry) => entry.stored !== undefined),
  );
  await collector.addTrashed(
    catalog,
    entries.filter((entry) => entry.tombstone !== undefined),
  );
  for (const [{ session }, reach] of reaches) {
    const label = ownRecord(
      context.marks.fileOf(session),
      'label',
      collector.redactionOf(session.agent),
    );
    reach.places = uniqueBy([...reach.places, label], ({ part, savedAt }) =>
      JSON.stringify([part, savedAt]),
    );
  }
  return reaches;
}

class Collector {
  constructor(
    private readonly context: Context,
    private readonly reaches: Map<Entry, Reach>,
  ) {}

  redactionOf(agent: string): Redaction {
    return agentOf(this.context, agent)?.can.redact as Redaction;
  }

  async addLive(catalog: Catalog, entries: readonly LiveEntry[]): Promise<void> {
    const footprints = await footprintsOf(catalog, entries, { eachAlone: true });
    for (const [{ id: agent }, own] of groupBy(entries, (entry) => entry.agent)) {
      const boundary = boundaryOf(this.context, agent);
      const asTrashed = new Map<TrashedSession, LiveEntry>();
      for (const entry of own) {
        await this.attempt(entry, async (reach) => {
          const footprint = valueOf(footprints.get(entry));
          const { inside, outside } = await confineFootprint(footprint, boundary);
          for (const part of inside) await this.add(entry, part);
          for (const part of outside) reach.remaining.push({ path: part.path, why: BEHIND_LINK });
          const { sessionId, cwd, location, lineage, forkedFrom } = entry.stored;
          const facts = {
            sessionId,
            cwd,
            location,
            lineage,
            forkedFrom,
            subagents: footprint.subagents ?? [],
          };
          asTrashed.set({ ...facts, ...contentsInStore(inside) }, entry);
        });
      }
      // The agent is asked as a purge asks it: as if these were gone from its store.
      const gone = new Set(own.flatMap(familyIds).map((sessionId) => idKey({ agent, sessionId })));
      const stays = ({ session }: Entry): boolean =>
        session.agent === agent && !gone.has(idKey(session));
      const others = { ...catalog, live: catalog.live.filter(stays) };
      const traces = await askAgent(
        this.context,
        others,
        agent,
        [...asTrashed.keys()],
        catalog.trashed.filter(stays),
        { areInStore: true },
      );
      for (const [session, entry] of asTrashed)
        await this.addTraces(entry, traces.get(session), boundary);
    }
  }

  async addTrashed(catalog: Catalog, entries: readonly TrashedEntry[]): Promise<void> {
    const { context } = this;
    const targets: PurgeTarget[] = [];
    for (const entry of entries) {
      await this.attempt(entry, async ({ places }) => {
        const { tombstone } = entry;
        if (tombstone.state !== 'tombstoned') throw new Error(tombstone.problem);
        const payload = new Payload(tombstone);
        await payload.assertReachable(context.env);
        await payload.assertOurs();
        const manifest = await payload.readManifest();
        if (!manifest) throw new Error(`${payload.folder} cannot be read`);
        for (const { part, savedAt } of payload.place(manifest))
          await this.add(entry, part, savedAt);
        for (const file of [
          path.join(payload.folder, MANIFEST),
          context.tombstones.fileOf(tombstone),
        ])
          places.push(ownRecord(file, 'title', this.redactionOf(tombstone.agent)));
        // What the store has of a session that is live again is reached from there.
        const isLive = catalog.live.some(({ session }) => idKey(session) === idKey(tombstone));
        targets.push({ entry, manifest, isEarlierVersion: isLive });
      });
    }
    const boundaryFor = returnBoundaries(context);
    for (const [{ entry }, traces] of await findAllTraces(context, catalog, targets))
      await this.addTraces(entry, traces, boundaryFor(entry.tombstone));
  }

  private async attempt(entry: Entry, work: (reach: Reach) => Promise<void>): Promise<void> {
    const reach = this.reaches.get(entry) as Reach;
    await work(reach).catch((error: unknown) => (reach.error = error));
  }

  private async add(entry: Entry, part: Part, savedAt?: string): Promise<void> {
    for await (const place of textPlacesOf(part, savedAt))
      this.reaches.get(entry)?.places.push(toSurvey(place, this.redactionOf(entry.session.agent)));
  }

  private async addTraces(
    entry: Entry,
    traces: Traces | undefined,
    boundary: Parameters<typeof confine>[1],
  ): Promise<void> {
    const { parts = [], remaining = [], unsearched = [] } = traces ?? {};
    const reach = this.reaches.get(entry) as Reach;
    reach.remaining.push(...unsearched);
    for (const part of (await confine(parts, boundary)).inside)
      await this.add(entry, part).catch((error: unknown) =>
        reach.remaining.push(notSearched(part.path, messageOf(error))),
      );
    // A file is searched afterwards. A folder may be a git store, whose objects are compressed.
    for (const place of remaining) {
      const isFolder = (await entryAt(place.path).catch(() => undefined))?.isDirectory();
      if (isFolder || place.why.includes('https://')) reach.remaining.push(place);
    }
  }
}

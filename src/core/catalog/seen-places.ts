import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { Agent } from '../../model/agent';
import { unique } from '../../system/collections';
import { registryHome, type Machine } from '../../system/environment';
import { isMetadata, namesIn, readJson } from '../../system/files';
import { isThisHost } from '../../system/hosts';
import { noteFile, writeNote } from '../../system/notes';
import { isBelow, resolveLinks } from '../../system/paths';
import { isUnmounted, mountPointOf, removableDriveOf } from '../../system/volumes';

const placeSchema = z.object({
  /** A store of this agent. Without an agent, a mount point of this host. */
  agent: z.optional(z.string()),
  host: z.optional(z.string()),
  path: z.string(),
});

type Place = z.infer<typeof placeSchema>;

/**
 * The stores and drives that have been seen. A variable that is not set now, or a drive that is not
 * mounted, hides one without a trace.
 */
export class SeenPlaces {
  private readonly folder: string;
  private readonly noted = new Set<string>();

  constructor(private readonly machine: Machine) {
    this.folder = path.join(registryHome(machine), 'seen');
  }

  /** Remembers those of the agent's stores that exist. */
  async noteStores({ id, stores }: Agent): Promise<void> {
    for (const folder of stores.folders) {
      if (this.noted.has(`${id}\n${folder}`) || !fs.existsSync(folder)) continue;
      this.noted.add(`${id}\n${folder}`);
      this.note({ agent: id, path: folder });
      await this.noteDriveOf(folder);
    }
  }

  async noteDriveOf(target: string): Promise<void> {
    const drive = await mountPointOf(target).catch(() => undefined);
    if (drive && drive !== path.dirname(drive))
      this.note({ host: this.machine.hostname, path: drive });
  }

  async storesOf(agentId: string): Promise<string[]> {
    return (await this.read()).filter(({ agent }) => agent === agentId).map((each) => each.path);
  }

  /** Throws if one of the agent's stores, present or seen before, is on a drive that is not mounted. */
  async assertStoresMounted({ id, stores }: Agent): Promise<void> {
    const assertMounted = await this.driveCheck();
    for (const store of stores.folders) await assertMounted(store);
    for (const store of await this.storesOf(id))
      await assertMounted(store, this.fileOf({ agent: id, path: store }));
  }

  /**
   * Builds a function that throws if a path lies on a drive that is not mounted. `alsoKnown` are
   * further mount points of this host. The error names `record` as the file to remove, else the drive's.
   */
  async driveCheck(
    alsoKnown: readonly string[] = [],
  ): Promise<(target: string, record?: string) => Promise<void>> {
    const seen = (await this.read()).filter(({ host }) => isThisHost(this.machine, host));
    return async (target, record) => {
      const real = await resolveLinks(target);
      const drives = [
        ...seen.map((each) => each.path),
        ...alsoKnown,
        (await removableDriveOf(real)) ?? [],
      ];
      for (const drive of unique(drives.flat())) {
        if ((drive !== real && !isBelow(drive, real)) || !(await isUnmounted(drive))) continue;
        const own = seen.filter((each) => each.path === drive);
        const files = record ? [record] : own.map(({ host }) => this.fileOf({ host, path: drive }));
        const named = files.filter((file) => fs.existsSync(file)).join(' and ');
        const advice = named && ` (if it is gone for good, remove ${named})`;
        throw new Error(`${target} is on the drive ${drive}, which is not mounted${advice}`);
      }
    };
  }

  private async read(): Promise<Place[]> {
    const places: Place[] = [];
    for (const name of await namesIn(this.folder)) {
      if (!name.endsWith('.json') || isMetadata(name)) continue;
      const file = path.join(this.folder, name);
      const { data } = z.safeParse(placeSchema, await readJson(file));
      if (!data) throw new Error(`${file}, which named a store or a drive, is damaged. Remove it`);
      places.push(data);
    }
    return places;
  }

  private note(place: Place): void {
    writeNote(this.machine, this.folder, place);
  }

  private fileOf(place: Place): string {
    return noteFile(this.folder, place);
  }
}

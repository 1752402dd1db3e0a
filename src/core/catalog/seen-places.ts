import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { Agent } from '../../model/agent';
import { unique } from '../../system/collections';
import {
  isMetadata,
  namesIn,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  readJson,
  sha256,
} from '../../system/files';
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
 * mounted, hides one without a trace. One file each, so that writers need no lock.
 */
export class SeenPlaces {
  private readonly folder: string;
  private readonly noted = new Set<string>();

  constructor(
    private readonly home: string,
    private readonly host: string,
    private readonly uid: number | undefined,
  ) {
    this.folder = path.join(home, 'seen');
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
    if (drive && drive !== path.dirname(drive)) this.note({ host: this.host, path: drive });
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
    const seen = (await this.read()).filter(({ host }) => host === this.host);
    return async (target, record) => {
      const real = await resolveLinks(target);
      const drives = [
        ...seen.map((each) => each.path),
        ...alsoKnown,
        (await removableDriveOf(real)) ?? [],
      ];
      for (const drive of unique(drives.flat())) {
        if ((drive !== real && !isBelow(drive, real)) || !(await isUnmounted(drive))) continue;
        const file = record ?? this.fileOf({ host: this.host, path: drive });
        const advice = fs.existsSync(file) ? ` (if it is gone for good, remove ${file})` : '';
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

  /** A listing must work in a home that cannot be written, so a failure is no error. */
  private note(place: Place): void {
    const file = this.fileOf(place);
    const draft = `${file}.${process.pid}`;
    try {
      if (fs.existsSync(file) || !this.isOwnHome()) return;
      fs.mkdirSync(this.folder, { recursive: true, mode: PRIVATE_FOLDER });
      fs.writeFileSync(draft, JSON.stringify(place), { mode: PRIVATE_FILE, flush: true });
      fs.renameSync(draft, file);
    } catch {
      // The next process notes it.
    }
  }

  /** Under `sudo`, our records would be unreadable to the person, and so stop their every change. */
  private isOwnHome(): boolean {
    const folder = fs.existsSync(this.home) ? this.home : path.dirname(this.home);
    return this.uid !== 0 || fs.statSync(folder).uid === 0;
  }

  private fileOf(place: Place): string {
    return path.join(this.folder, `${sha256(JSON.stringify(place)).slice(0, 32)}.json`);
  }
}

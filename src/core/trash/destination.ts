import path from 'node:path';
import type { Agent } from '../../model/agent';
import type { StoredSession } from '../../model/session';
import { memoize, once } from '../../system/collections';
import { exists, makeFolder } from '../../system/files';
import { isThisHost } from '../../system/hosts';
import { isBelow, linkResolver } from '../../system/paths';
import { lookAtPath } from '../../system/presence';
import { mountPointOf } from '../../system/volumes';
import type { Context } from '../context';
import { payloadName } from './payload';
import { returnedFolder, storeTrashFolder, trashFolder, type TrashPlace } from './site';
import { systemSite } from './system';
import { infoFileOf } from './system/freedesktop';
import type { Tombstone } from './tombstones';

export type Placement = Pick<Tombstone, 'payload' | 'volume' | 'system'>;

/**
 * `configured`: where the settings say. `nearby`: there too if that is the session's own volume, and
 * else on that volume. `temporary`: on the session's volume, for a purge that follows at once.
 */
export type Preference = 'configured' | 'nearby' | 'temporary';

/** Decides where new payloads go. Old ones stay where their tombstones say, so it may change freely. */
export class Destination {
  /** One moment for the whole batch. */
  readonly time: Date;
  private readonly reserved = new Set<string>();
  private readonly volumeOf = memoize(mountPointOf);
  private readonly systemSiteOn = memoize((volume: string) => systemSite(this.context, volume));
  private readonly prepare = memoize(async (folder: string) => {
    await makeFolder(folder);
    await this.context.seen.noteDriveOf(folder);
  });
  private readonly driveCheck = once(async () => {
    const { tombstones, seen, env } = this.context;
    const own = (await tombstones.read()).tombstones.filter(({ host }) => isThisHost(env, host));
    return seen.driveCheck(own.map(({ volume }) => volume));
  });
  /** What is written under an empty mount point is hidden once its drive is back. */
  private readonly assertDriveIsThere = memoize(async (folder: string) => {
    const found = await lookAtPath(folder);
    if (found.is === 'unknown')
      throw new Error(`The trash ${folder} cannot be reached: ${found.reason}`);
    await (
      await this.driveCheck()
    )(folder);
  });
  private readonly assertOutsideStores = memoize((folder: string) =>
    assertOutsideStores(this.context, folder),
  );

  constructor(
    private readonly context: Context,
    private readonly preference: Preference,
  ) {
    this.time = context.env.now();
  }

  /** A place that no payload has. */
  async reserve(agent: Agent, session: StoredSession): Promise<Placement> {
    const { folder, system } = await this.siteFor(agent, session.location);
    await this.prepare(folder);
    for (let later = 0; ; later++) {
      const name = payloadName(session.sessionId, new Date(this.time.getTime() + later));
      const payload = path.join(folder, name);
      if (this.reserved.has(name)) continue;
      this.reserved.add(name);
      if (
        (await exists(payload)) ||
        (system === 'freedesktop' && (await exists(infoFileOf(payload))))
      )
        continue;
      const returnsTo = path.join(returnedFolder(this.context), name);
      return {
        payload,
        volume: await this.volumeOf(folder),
        system: system && { kind: system, returnsTo },
      };
    }
  }

  /** The trash for a session. Throws if it cannot be used, and writes nothing into it. */
  async siteFor(agent: Agent, location: string): Promise<TrashPlace> {
    const site = await this.preferredSite(agent, location);
    await this.assertDriveIsThere(site.folder);
    return site;
  }

  /** Throws if no session could go to this folder. */
  async assertUsable(folder: string): Promise<void> {
    await this.assertOutsideStores(folder);
    await this.assertDriveIsThere(folder);
  }

  private async preferredSite(agent: Agent, location: string): Promise<TrashPlace> {
    const volume = await this.volumeOf(path.dirname(location));
    const configured =
      this.preference === 'temporary' ? undefined : await this.configuredSite(volume);
    if (
      configured &&
      (this.preference === 'configured' || (await this.volumeOf(configured.folder)) === volume)
    ) {
      return configured;
    }
    return { folder: await this.defaultFolder(agent, location, volume) };
  }

  private async configuredSite(volume: string): Promise<TrashPlace | undefined> {
    const { config, warnings } = this.context;
    if (config.trash === 'system') {
      const site = await this.systemSiteOn(volume);
      if (site) return site;
      warnings.add("The system's trash cannot be reached, so the registry's own was used.");
    }
    if (!path.isAbsolute(config.trash) && config.trashRoot === undefined) return undefined;
    await this.assertOutsideStores(trashFolder(this.context));
    return { folder: trashFolder(this.context) };
  }

  /** On the session's own volume, so that a delete stays a rename and outlives a container. */
  private async defaultFolder(agent: Agent, location: string, volume: string): Promise<string> {
    const usual = path.join(this.context.home, 'trash');
    const store = agent.stores.folders.find((folder) => isBelow(folder, location));
    if (
      store !== undefined &&
      (await this.volumeOf(usual)) !== volume &&
      (await this.volumeOf(store)) === volume
    ) {
      return storeTrashFolder(store);
    }
    await this.assertOutsideStores(usual);
    return usual;
  }
}

/** Agents scan their stores: they would resume, sweep or choke on a session kept there. */
async function assertOutsideStores({ agents, env }: Context, folder: string): Promise<void> {
  const resolve = linkResolver();
  const [real, home, temp] = await Promise.all([
    resolve(folder),
    resolve(env.home),
    resolve(env.tmpdir),
  ]);
  for (const agent of agents) {
    for (const store of await Promise.all(agent.stores.boundary.map(resolve))) {
      // A root as wide as the temp folder or the home is where an agent drops files, not what it scans.
      if (store === home || isBelow(store, home) || store === temp) continue;
      if (store === real || isBelow(store, real))
        throw new Error(`The trash ${folder} lies inside ${agent.name}'s store`);
    }
  }
}

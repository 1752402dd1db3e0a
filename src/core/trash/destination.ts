import path from 'node:path';
import { exists, makeFolder } from '../../system/files';
import { isBelow, resolveLinks } from '../../system/paths';
import { mountPointOf } from '../../system/volumes';
import type { Context } from '../context';
import { RegistryError } from '../outcomes';
import { payloadName } from './payload';

/** Where new payloads go. Old ones stay where their tombstones say, so it can change at any time. */
export class Destination {
  private readonly reserved = new Set<string>();

  private constructor(
    readonly folder: string,
    readonly volume: string,
    /** One moment for the whole batch. */
    readonly time: Date,
  ) {}

  static async open(context: Context): Promise<Destination> {
    const folder = trashFolder(context);
    const real = await resolveLinks(folder);
    // Agents scan their stores: they would resume, sweep or choke on a session kept there.
    for (const agent of context.agents) {
      for (const root of agent.roots()) {
        const store = await resolveLinks(root);
        if (store !== real && !isBelow(store, real)) continue;
        const message = `The trash ${folder} lies inside ${agent.name}'s store. Choose another place.`;
        throw new RegistryError('session/delete-failed', message);
      }
    }
    await makeFolder(folder);
    return new Destination(folder, await mountPointOf(folder), context.env.now());
  }

  /** A path that no payload has. */
  async reserve(sessionId: string): Promise<string> {
    for (let later = 0; ; later++) {
      const name = payloadName(sessionId, new Date(this.time.getTime() + later));
      if (this.reserved.has(name)) continue;
      this.reserved.add(name);
      const payload = path.join(this.folder, name);
      if (!(await exists(payload))) return payload;
    }
  }
}

export function trashFolder({ config, home }: Context): string {
  if (path.isAbsolute(config.trash)) return config.trash;
  return config.trashRoot ?? path.join(home, 'trash');
}

import fs from 'node:fs';
import { mountPointOf } from '../../system/volumes';
import type { Context } from '../context';
import { rebuildTombstones } from './orphans';
import { Payload } from './payload';
import { isRecycleInterrupted, undoInterruptedRecycle } from './system/recycle-bin';
import type { Journal, Tombstone } from './tombstones';

type Repair = () => Promise<void>;

/**
 * What it takes to make the tombstones agree with trashes that people and desktops also change.
 * Looking needs no lock; the repairs do.
 */
export async function findRepairs(context: Context, journal: Journal): Promise<Repair[]> {
  const repairs: Repair[] = [];
  for (const tombstone of journal.tombstones) {
    const repair = tombstone.state === 'tombstoned' && (await repairOf(context, tombstone));
    if (repair) repairs.push(repair);
  }
  for (const tombstone of await rebuildTombstones(context, journal)) {
    repairs.push(async () => {
      await context.tombstones.write(tombstone);
      context.log('info', `Rebuilt the tombstone of ${tombstone.payload}`);
    });
  }
  return repairs;
}

async function repairOf(context: Context, tombstone: Tombstone): Promise<Repair | undefined> {
  const { system } = tombstone;
  if (system?.kind === 'windows') {
    return (await isRecycleInterrupted(tombstone.payload))
      ? () => undoInterruptedRecycle(tombstone.payload)
      : undefined;
  }
  const payload = new Payload(tombstone);
  if (fs.existsSync(payload.folder) || (await payload.lookFor(context.env)).is !== 'no')
    return undefined;
  if (system && fs.existsSync(system.returnsTo)) {
    return async () => {
      await payload.removeRecord();
      const volume = await mountPointOf(system.returnsTo);
      await context.tombstones.write({
        ...tombstone,
        payload: system.returnsTo,
        volume,
        system: undefined,
      });
    };
  }
  // The trash was emptied. Nobody confirmed a purge, so nothing in the agent's store is erased.
  return async () => {
    await context.cache.forget();
    await payload.removeRecord();
    await context.tombstones.remove(tombstone);
    context.log('info', `Dropped the tombstone of ${tombstone.sessionId}: its payload is gone`);
  };
}

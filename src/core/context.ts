import type { Agent } from '../model/agent';
import { memoize } from '../system/collections';
import type { Environment } from '../system/environment';
import { Boundary } from '../system/paths';
import type { ProcessLock } from '../system/process-lock';
import type { ProcessSnapshot } from '../system/processes/snapshot';
import type { ListingCache } from './catalog/listing-cache';
import type { MarkStore } from './catalog/marks';
import type { ScheduleStore } from './catalog/schedule';
import type { SeenPlaces } from './catalog/seen-places';
import type { Config } from './config';
import type { RegistryError } from './outcomes';
import type { CopyStore } from './trash/safety-copies';
import type { Tombstone, TombstoneStore } from './trash/tombstones';

/** Never pass it a title or any other text of a conversation. */
export type Log = (level: 'info' | 'warn', message: string) => void;

export interface Limits {
  lockWaitMs: number;
  stopWaitMs: number;
}

/** What one operation works with. It is made afresh each time, so that settings apply at once. */
export interface Context {
  env: Environment;
  home: string;
  config: Config;
  /** Set when `config.json` is broken: listings go on with the defaults, and changes are refused. */
  configError?: RegistryError;
  agents: Agent[];
  tombstones: TombstoneStore;
  copies: CopyStore;
  marks: MarkStore;
  schedule: ScheduleStore;
  seen: SeenPlaces;
  cache: ListingCache;
  lock: ProcessLock;
  limits: Limits;
  log: Log;
  scoutScript?: string;
  processes: ProcessSnapshot;
  /** Under the lock: finishes the interrupted work of every verb. */
  recover(): Promise<void>;
  /** For the caller, besides the outcomes. */
  warnings: Set<string>;
}

export function agentOf({ agents }: Context, id: string): Agent | undefined {
  return agents.find((agent) => agent.id === id);
}

/** For an agent that this release does not know, nothing is inside. */
export function boundaryOf(context: Context, agentId: string): Boundary {
  return new Boundary(agentOf(context, agentId)?.stores.boundary ?? []);
}

/**
 * Builds a function that says where a payload may return to. A tombstone is in our private home, so
 * its roots count too; a `trash.json` could be anyone's, so a rebuilt tombstone has none.
 */
export function returnBoundaries(context: Context): (tombstone: Tombstone) => Boundary {
  const present = (agentId: string): string[] => agentOf(context, agentId)?.stores.boundary ?? [];
  const within = memoize((roots: string) => new Boundary(JSON.parse(roots) as string[]));
  return ({ agent, roots = [] }) => within(JSON.stringify([...present(agent), ...roots]));
}

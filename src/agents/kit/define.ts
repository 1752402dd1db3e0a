import type { Agent, AgentFactory } from '../../model/agent';
import { known } from '../../system/look';
import { readActivity } from './activity';
import { openConversation, siftMessages } from './conversation';
import type { AgentDescription, SessionIn } from './description';
import { holdsWork } from './emptiness';
import { findFootprints } from './footprints';
import { findLeftovers } from './leftovers';
import { listStores } from './listing';
import { setupIn } from './setting';
import { AgentStores } from './stores';
import { findTraces } from './traces';

/** Turns an agent's description into what the core works with. */
export function defineAgent<S extends SessionIn>(description: AgentDescription<S>): AgentFactory {
  return function create(setup): Agent<S> {
    const stores = new AgentStores(description, setup);
    const agent: Agent<S> = {
      id: description.id,
      name: description.name,
      stores,
      list: (memory, projects) => listStores(description, stores.all, memory, projects),
      activity: (sessions) => readActivity(description, sessions),
      footprints: (targets, live, options) => findFootprints(description, targets, live, options),
      conversation: (source) => openConversation(description, source),
      sift: (source) => siftMessages(description, source),
      soleFileOf: description.soleFileOf,
      holdsWork: (source, parts) => known(() => holdsWork(description, source, parts)),
      leftovers: (live, seen) => known(() => findLeftovers(description, stores, live, seen)),
      traces: (purged, survivors) => findTraces(description, stores, purged, survivors),
      can: description.can(stores.all, setup.env),
      in: (setting) =>
        stores.isAsIn(setting)
          ? agent
          : create(setupIn(setting, setup, description.id, stores.folders)),
    };
    return agent;
  };
}

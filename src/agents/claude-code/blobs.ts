import type { ClaudeSession } from './list';
import type { Places } from './places';
import { indexStore } from './store-index';

/** Every path that a live session, or any history record, may share with a purged session. */
export async function sharedPathsInUse(
  places: Places,
  live: readonly ClaudeSession[],
): Promise<Set<string>> {
  const used = new Set<string>();
  for (const store of places.listed) {
    const index = await indexStore(places, store);
    for (const pastes of index.pastes.values()) for (const paste of pastes) used.add(paste);
    for (const { sessionId, facts } of live.filter((session) => session.store === store)) {
      const own = [
        index.inProjects.get(sessionId),
        index.elsewhere.get(sessionId),
        index.plansOf(facts.slug ?? '/'),
      ];
      for (const file of own.flatMap((paths) => paths ?? [])) used.add(file);
    }
  }
  return used;
}

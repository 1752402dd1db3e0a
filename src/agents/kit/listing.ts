import type { Gap, ListingMemory } from '../../model/agent';
import { known, NO, unknown } from '../../system/look';
import { realPathOrSame } from '../../system/paths';
import type { AgentDescription, SessionIn } from './description';
import { Scan } from './scan';
import { lookAtStore } from './stores';

/** Lists each store. One that cannot be read is a gap, and hides no other. */
export async function listStores<S extends SessionIn>(
  description: AgentDescription<S>,
  stores: readonly S['store'][],
  memory?: ListingMemory,
  projects?: readonly string[],
): Promise<{ sessions: S[]; gaps: Gap[] }> {
  const onlyFolders = projects
    ?.flatMap((project) => [project, realPathOrSame(project)])
    .flatMap((project) => description.store.projectFolderName?.(project) ?? []);
  const scan = new Scan(memory, onlyFolders);
  const lists: S[][] = [];
  const reasons: string[] = [];
  for (const store of onlyFolders?.length === 0 ? [] : stores) {
    const looks = await lookAtStore(description.store, store);
    const listed = looks.some(({ is }) => is === 'yes')
      ? await known(() => description.list(store, scan))
      : NO;
    if (listed.is === 'yes') lists.push(listed.value);
    const failure = [listed, ...looks].find((each) => each.is === 'unknown');
    if (failure) reasons.push(`${store.folder} cannot be read: ${failure.reason}`);
  }
  const extent = lists.length > 0 ? 'store' : 'everything';
  const gaps = reasons.map((reason): Gap => ({ ...unknown(reason), extent }));
  return { sessions: lists.flat(), gaps: [...scan.gaps, ...gaps] };
}

import path from 'node:path';
import type { Carried, Carrying, Landing } from '../../model/moving';
import type { Part } from '../../model/part';
import { textAt } from '../../system/json';
import { projectKey } from '../../system/paths';
import type { Store } from '../kit/description';
import { ownFile, sharedFile } from '../kit/footprints';
import { isUuid, UUID } from '../kit/ids';
import { pathAt, placeAmong } from '../kit/moving';
import { historyLines } from './history';
import { projectsOf, storeOf, tempFolders, wholeFolderNameOf } from './places';
import { marking } from './relinking';

const BORROWED_OUTPUT = new RegExp(String.raw`^${UUID}/(?:tool-results|tasks)/[\w.-]+$`, 'i');

export function carrying(stores: readonly [Store, ...Store[]]): Carrying {
  const [main] = stores;
  return {
    placeOf(file, location) {
      const own = storeOf(location);
      const twins = stores.find((store) => store.twins.includes(own))?.twins ?? [own];
      // A session in the trash may have had another temp folder.
      const temp = /^.*[\\/]claude(?:-\d+)?(?=[\\/])/.exec(file)?.[0] ?? '';
      const folders = [
        ...twins.map((twin) => ['project', projectsOf(twin)] as const),
        ...twins.map((twin) => ['store', twin] as const),
        ...(temp ? [['temp', temp] as const] : []),
      ];
      return placeAmong(folders, file)?.replace(/^(project|temp)\/[^/]+/, '$1');
    },
    landings: () => (carried, project) => landingOf(main, carried, project),
  };
}

/** What Claude Code would run or load is not here: `session-env`, `dev-mods`, jobs and teams. */
function landingOf(store: Store, carried: Carried, project: string | null): Landing {
  const { sessionId: id, subagents, cwd } = carried;
  if (!isUuid(id)) throw new Error('its id is not one that Claude Code gives');
  const name = project === null ? 'unknown' : wholeFolderNameOf(project);
  const inProject = ['project', path.join(projectsOf(store.folder), name)] as const;
  const inTemp = ['temp', path.join(tempFolders(store.env)[0] ?? '', name)] as const;
  const inStore = (place: string, pattern: string): string | undefined =>
    pathAt(place, ['store', store.folder], (within) => new RegExp(`^(?:${pattern})$`).test(within));
  const isOwn = (within: string): boolean =>
    new RegExp(`^${id}(?:$|[./])`).test(within) ||
    subagents.some((each) => /^agent-/.test(each) && within === `${each}.jsonl`);
  const isBorrowed = (within: string): boolean => BORROWED_OUTPUT.test(within);
  const keyedById = [
    `(?:file-history|tasks|image-cache|uploads)/${id}`,
    String.raw`debug/${id}\.txt`,
    String.raw`todos/${id}[\w-]*\.json`,
    String.raw`usage-data/(?:facets|session-meta)/${id}\.json`,
  ].join('|');

  return {
    partAt(place): Part | undefined {
      if (place === 'store/history.jsonl') return historyLines(store.folder, { sessionId: [id] });
      const own =
        pathAt(place, inProject, isOwn) ??
        pathAt(place, inTemp, isOwn) ??
        inStore(place, keyedById);
      if (own) return ownFile(own);
      const plan = inStore(place, String.raw`plans/[^/]+\.md`);
      if (plan) return { ...ownFile(plan), yielding: true };
      const shared =
        pathAt(place, inProject, isBorrowed) ??
        pathAt(place, inTemp, isBorrowed) ??
        inStore(place, String.raw`paste-cache/[0-9a-f]+\.txt`);
      return shared === undefined ? undefined : sharedFile(shared);
    },
    async adapt({ location, locate }) {
      if (path.basename(location) !== `${id}.jsonl`) throw new Error('it has no transcript');
      if (project === null || cwd === null) return {};
      return {
        steps: await marking(locate(location) ?? '', id, project),
        record: (prompt) =>
          projectKey(textAt(prompt, 'project') ?? '') === projectKey(cwd)
            ? { ...prompt, project }
            : prompt,
      };
    },
  };
}

import path from 'node:path';
import type { Carried, Carrying, Landing } from '../../model/moving';
import type { Remaining } from '../../model/result';
import { once } from '../../system/collections';
import { sha256 } from '../../system/files';
import { fs } from '../../system/fs';
import type { Store } from '../kit/description';
import { ownFile } from '../kit/footprints';
import { isUuid } from '../kit/ids';
import { pathAt, placeAmong } from '../kit/moving';
import { promptLogOf, promptLogPart } from '../kit/prompt-log';
import { folderOf, isInChats, isScanned, shortIdOf, stemOf, tempOf } from './places';
import { projectFolderFinder, type ProjectFolder } from './project-folder';
import { readTranscript } from './transcript';

export function carrying([main]: readonly [Store, ...Store[]]): Carrying {
  return {
    placeOf(file, location) {
      const own = folderOf(location);
      const folders = [['project', own] as const, ['older', path.dirname(own)] as const];
      return placeAmong(folders, file)?.replace(/^older\/[^/]+/, 'older');
    },
    landings() {
      const finder = once(() => projectFolderFinder(main));
      return async (carried, project) => {
        const named = project === null ? undefined : (await finder())(project);
        return landingOf(
          carried,
          named?.older ?? path.join(tempOf(main.folder), sha256('')),
          named,
        );
      };
    },
  };
}

function landingOf(
  { sessionId, subagents }: Carried,
  older: string,
  named: ProjectFolder | undefined,
): Landing {
  const ids = [sessionId, ...subagents];
  const isOwn = (within: string): boolean =>
    (/^chats\/[^/]+$/.test(within) && stemOf(within) !== undefined) ||
    ids.some(
      (id) =>
        [`chats/${id}`, `tool-outputs/session-${id}`, `logs/session-${id}.jsonl`].includes(
          within,
        ) ||
        // With any other id, this could be the folder of the project's memory.
        (within === id && isUuid(id)),
    );
  return {
    partAt(place) {
      const isOlder = place.startsWith('older/');
      const folder = [isOlder ? 'older' : 'project', (!isOlder && named?.folder) || older] as const;
      if (place === `${folder[0]}/${path.basename(promptLogOf(''))}`)
        return promptLogPart(folder[1], { sessionId: [sessionId] });
      const own = pathAt(place, folder, isOwn);
      return own === undefined ? undefined : ownFile(own);
    },
    async adapt({ location, ownFiles, locate }) {
      if (stemOf(location) === undefined) throw new Error('it has no transcript');
      const without: Remaining[] = [];
      // For a broken file, Gemini deletes every session whose name ends as that file's does.
      for (const file of ownFiles.filter((each) => isInChats(each) && isScanned(each))) {
        const saved = locate(file) ?? '';
        const facts = readTranscript(saved, (await fs.stat(saved)).size);
        const isNamedForIt = (shortIdOf(file) ?? sessionId.slice(0, 8)) === sessionId.slice(0, 8);
        if (facts.sessionId !== sessionId || !facts.projectHash || !isNamedForIt)
          without.push({ path: file, why: "It is damaged, or another session's." });
      }
      if (without[0]?.path === location) throw new Error('its transcript is damaged');
      return { steps: named && [named.claim], without };
    },
  };
}

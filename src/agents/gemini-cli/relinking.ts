import path from 'node:path';
import type { FolderMove, ProjectStep, Relinker, Step } from '../../model/moving';
import type { PartOf } from '../../model/part';
import { memoize, unique, uniqueBy } from '../../system/collections';
import { namesIn } from '../../system/files';
import { isBelow } from '../../system/paths';
import { movingFiles } from '../kit/moving';
import { promptLogOf, promptLogPart, readPromptLog } from '../kit/prompt-log';
import type { GeminiSession } from './list';
import { folderOf, isHashFolder } from './places';
import { projectFolderFinder } from './project-folder';

// A transcript records no folder. It belongs to the project in whose folder of the store it lies.

/** What a project has besides its sessions: memory, `!` commands, saved chats and restore points. */
const OF_PROJECT = /^(?:memory|shell_history|checkpoint-.*\.json|checkpoints)$/;

function movingPrompts(part: PartOf<'entries'>, folder: string): ProjectStep {
  return { does: 'move-entries', part, to: promptLogOf(folder), empty: '[]' };
}

export function relinker(move: FolderMove): Relinker<GeminiSession> {
  const finderOf = memoize(projectFolderFinder);
  return {
    async session({ store, project, location }, parts, to) {
      const { folder, older, claim } = (await finderOf(store))(to);
      // An older folder has copies under the same names, so it goes to an older folder again.
      const targetOf = (former: string): string =>
        isHashFolder(former) && former !== folderOf(location) ? older : folder;
      const steps = parts.all.toReversed().flatMap((part): Step[] => {
        const former = project.folders.find((each) => isBelow(each, part.path));
        if (former === undefined) return [];
        const prompts = parts.entries.find((each) => each === part);
        if (prompts) return [movingPrompts(prompts, targetOf(former))];
        const target = path.join(targetOf(former), path.relative(former, part.path));
        return [{ does: 'move', path: part.path, to: target }];
      });
      return { steps: [claim, ...steps] };
    },

    async project(moving, staying) {
      const steps: ProjectStep[] = [];
      const sessionIds = new Set([...moving, ...staying].map(({ sessionId }) => sessionId));
      for (const { project, store } of uniqueBy(moving, (each) => each.project)) {
        const [former = '', to] = [project.folders[0], move.follow(project.cwd ?? '')];
        if (to === undefined) continue;
        const { folder } = (await finderOf(store))(to);
        for (const name of (await namesIn(former)).filter((each) => OF_PROJECT.test(each)))
          steps.push(...(await movingFiles(path.join(former, name), path.join(folder, name))));
        // After `/clear` or `/resume`, prompts are logged under an id that has no transcript.
        const logged = ((await readPromptLog(former)) ?? []).map(({ sessionId }) => sessionId);
        const sessionId = unique(logged).filter((id) => !sessionIds.has(id));
        if (sessionId.length > 0)
          steps.push(movingPrompts(promptLogPart(former, { sessionId }), folder));
      }
      return steps;
    },
  };
}

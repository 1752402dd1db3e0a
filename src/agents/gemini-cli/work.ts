import path from 'node:path';
import type { Part } from '../../model/part';
import { memoize } from '../../system/collections';
import { wordsIn } from '../../system/words';
import { hasWords, promptLogOf, soundPromptLogs } from '../kit/prompt-log';
import { entriesSeenIn, holdsMoreThan } from '../kit/side-places';
import { oncePerStore } from '../kit/stores';
import type { GeminiSession } from './list';
import { stemOf } from './places';
import type { Project } from './projects';

const promptsIn = oncePerStore(() => memoize(({ folders }: Project) => soundPromptLogs(folders)));

/** Whether it has a logged prompt, a plan, a task, an activity log or a checkpoint before an edit. */
export async function holdsWork(
  { store, sessionId, project }: GeminiSession,
  parts: readonly Part[],
): Promise<boolean> {
  const logged = await promptsIn(store)(project);
  if (logged.some((each) => each.sessionId === sessionId && hasWords(each))) return true;
  const logs = project.folders.map(promptLogOf);
  for (const { path: file } of parts)
    if (!stemOf(file) && !logs.includes(file) && (await holdsMoreThan(file))) return true;
  for (const checkpoints of project.folders.map((folder) => path.join(folder, 'checkpoints'))) {
    for (const entry of await entriesSeenIn(checkpoints)) {
      const named = await wordsIn(path.join(checkpoints, entry.name), [sessionId]);
      if (entry.isSymbolicLink() || named.size > 0) return true;
    }
  }
  return false;
}

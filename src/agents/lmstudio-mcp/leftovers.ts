import path from 'node:path';
import { unique } from '../../system/collections';
import { entryAt } from '../../system/files';
import type { LeftoversDescription, SessionIn } from '../kit/description';
import { blankSession, idsInFolder } from '../kit/leftovers';
import { draftsBySession } from './footprint';
import { messages } from './messages';
import { SESSION_ID, sessionsOf, STALE_MS } from './places';
import { tasksBySession } from './tasks';

/** The tasks and drafts of sessions whose file is gone. */
export const leftovers: LeftoversDescription<SessionIn> = {
  async candidates(store) {
    const [tasks, drafts] = [
      await tasksBySession(store.folder),
      await draftsBySession(store.folder),
    ];
    const sessions: SessionIn[] = [];
    for (const id of unique([...tasks.keys(), ...drafts.keys()])) {
      if (id === undefined || !SESSION_ID.test(id)) continue;
      const files = [
        ...(tasks.get(id) ?? []).flatMap((task) => task.files),
        ...(drafts.get(id) ?? []),
      ];
      const stats = await Promise.all(files.map(entryAt));
      const times = stats.map((each) => each?.mtimeMs ?? 0);
      // A new session is a draft until its first rename.
      if (times.some((time) => store.env.now().getTime() - time < STALE_MS)) continue;
      sessions.push({
        ...blankSession(store, id, path.join(sessionsOf(store.folder), `${id}.json`)),
        // A task repeats its prompt and its answer, and a draft has the whole conversation.
        holdsPrompts: stats.some((each) => each?.size !== 0),
      });
    }
    return sessions;
  },
  prompts: messages,
  existingIds: ({ folder }) =>
    idsInFolder(sessionsOf(folder), (name) => path.basename(name, '.json')),
};

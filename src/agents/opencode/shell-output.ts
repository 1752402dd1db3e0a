import { entryAt } from '../../system/files';
import { fs } from '../../system/fs';
import { sharedFile } from '../kit/footprints';
import { outputDigest } from './conversation';
import type { OpenCodeStore } from './places';
import type { PurgedFamily } from './purged';
import { isDuring, shellFiles, timeInName } from './tool-output';

/** OpenCode names the file of any output that is larger. */
const LARGEST_UNNAMED = 1024 * 1024;

/**
 * OpenCode 2 saves every command's output, and names the file only if it had to cut that short. A file
 * made during one of the session's commands is its own if the result repeats it.
 */
export async function unnamedShellOutput(
  store: OpenCodeStore,
  sessions: readonly PurgedFamily[],
  hasRelatives: (session: PurgedFamily) => boolean,
): Promise<void> {
  const files = (await shellFiles(store)).map((file) => ({ file, time: timeInName(file) }));
  for (const session of sessions) {
    // The commands that a fork copied are its source's, for as long as that survives.
    const calls = hasRelatives(session) ? session.ownCalls : session.calls;
    const commands = calls.filter(({ command }) => command !== undefined);
    for (const { file, time } of files) {
      const during = commands.filter((call) => isDuring(time, call));
      if (during.length === 0 || session.sharedFiles.includes(file)) continue;
      const size = (await entryAt(file))?.size ?? 0;
      if (size === 0) continue;
      const digest = size <= LARGEST_UNNAMED && outputDigest(await fs.readFile(file, 'utf8'));
      if (digest && during.some(({ results }) => results.includes(digest)))
        session.remove(sharedFile(file));
      else session.leave(file, 'Output that was saved while one of its commands ran.');
    }
  }
}

import path from 'node:path';
import type { Source } from '../../model/message';
import type { TrashedSession } from '../../model/session';
import { unique, uniqueBy } from '../../system/collections';
import { sha256 } from '../../system/files';
import type { Said } from '../kit/description';
import { readPromptLog, saidInLog, savedPrompts, type LoggedPrompt } from '../kit/prompt-log';
import type { GeminiSession } from './list';
import { folderOf } from './places';

/** What the prompt logs keep of a session, and then what its subagents and tools left. */
export async function* prompts(source: Source<GeminiSession>): AsyncGenerator<Said> {
  const logged = source.live ? await loggedFor(source.live) : await savedFor(source.trashed);
  // Gemini has copied the log of a hash-named folder into the named one.
  const distinct = uniqueBy(logged, ({ timestamp, message }) => `${timestamp} ${message}`);
  yield* saidInLog(distinct);
  // With the calls gone, its own id mentions all of its asides.
  yield { role: 'note', text: '', mentions: [source.sessionId] };
}

async function loggedFor({ sessionId, project }: GeminiSession): Promise<LoggedPrompt[]> {
  const isIts = (entry: LoggedPrompt): boolean => entry.sessionId === sessionId;
  const logs = await Promise.all(project.folders.map((folder) => readPromptLog(folder, isIts)));
  return logs.flatMap((log) => log ?? []);
}

function savedFor(session: TrashedSession): Promise<LoggedPrompt[]> {
  const folder = folderOf(session.location);
  const older = session.cwd === null ? folder : path.resolve(folder, '..', sha256(session.cwd));
  return savedPrompts(session, unique([folder, older]));
}

import type { PartOf, Selector } from '../../model/part';
import { readJson } from '../../system/files';
import { textAt } from '../../system/json';
import { promptLogOf } from './places';

export interface LoggedPrompt {
  sessionId: string;
  message: string;
  timestamp: string;
}

/** What the up arrow recalls in a project. `undefined` when the log is missing or damaged. */
export async function readPromptLog(folder: string): Promise<LoggedPrompt[] | undefined> {
  const log = await readJson(promptLogOf(folder));
  if (!Array.isArray(log)) return undefined;
  return log.map((entry) => ({
    sessionId: textAt(entry, 'sessionId') ?? '',
    message: textAt(entry, 'message') ?? '',
    timestamp: textAt(entry, 'timestamp') ?? '',
  }));
}

export function promptLogPart(folder: string, where: Selector): PartOf<'entries'> {
  return { kind: 'entries', path: promptLogOf(folder), at: [], where, orderBy: 'timestamp' };
}

import type { PartOf, Selector } from '../../model/part';
import { textAt } from '../../system/json';
import { isThere, readLinkedJson } from '../kit/side-places';
import { promptLogOf } from './places';

export interface LoggedPrompt {
  sessionId: string;
  message: string;
  timestamp: string;
}

/** What the up arrow recalls in a project. `undefined` when the log is missing or damaged. */
export async function readPromptLog(folder: string): Promise<LoggedPrompt[] | undefined> {
  const log = await readLinkedJson(promptLogOf(folder));
  return Array.isArray(log) ? log.map(asLoggedPrompt) : undefined;
}

/** The prompts in all of a project's folders. Throws if a log cannot be seen or understood. */
export async function soundPromptLogs(folders: readonly string[]): Promise<LoggedPrompt[]> {
  const logs: LoggedPrompt[][] = [];
  for (const folder of folders) {
    if (!(await isThere(promptLogOf(folder)))) continue;
    const log = await readPromptLog(folder);
    if (!log?.every(({ sessionId, timestamp }) => sessionId && timestamp))
      throw new Error(`${promptLogOf(folder)} is damaged, or not in a form that is known`);
    logs.push(log);
  }
  return logs.flat();
}

export function asLoggedPrompt(entry: unknown): LoggedPrompt {
  return {
    sessionId: textAt(entry, 'sessionId') ?? '',
    message: textAt(entry, 'message') ?? '',
    timestamp: textAt(entry, 'timestamp') ?? '',
  };
}

/** A slash command with no argument, such as `/quit`, is nothing that anyone would miss. */
export function hasWords({ message }: LoggedPrompt): boolean {
  return !/^\/[\w-]*$/.test(message.trim());
}

export function promptLogPart(folder: string, where: Selector): PartOf<'entries'> {
  return { kind: 'entries', path: promptLogOf(folder), at: [], where, orderBy: 'timestamp' };
}

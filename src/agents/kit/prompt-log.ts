import path from 'node:path';
import type { PartOf, Selector } from '../../model/part';
import type { TrashedSession } from '../../model/session';
import { textAt, timeAt } from '../../system/json';
import type { Purged, Said, TraceRule } from './description';
import { isThere, readLinkedJson } from './side-places';
import { leaveIfMentioned } from './trace-rules';
import { eachFileIn } from './traces';

// What Gemini CLI and its forks keep of typed input, in a folder for each project.

export interface LoggedPrompt {
  sessionId: string;
  message: string;
  timestamp: string;
}

export function promptLogOf(folder: string): string {
  return path.join(folder, 'logs.json');
}

export function shellHistoryOf(folder: string): string {
  return path.join(folder, 'shell_history');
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
export function hasWords({ message }: Pick<LoggedPrompt, 'message'>): boolean {
  return !/^\/[\w-]*$/.test(message.trim());
}

export function promptLogPart(folder: string, where: Selector): PartOf<'entries'> {
  return { kind: 'entries', path: promptLogOf(folder), at: [], where, orderBy: 'timestamp' };
}

/** For `prompts`: the entries as the person's messages, oldest first. */
export function saidInLog(logged: readonly LoggedPrompt[]): Said[] {
  return logged
    .toSorted((one, other) => one.timestamp.localeCompare(other.timestamp))
    .map((entry) => ({ role: 'user', text: entry.message, at: timeAt(entry, 'timestamp') }));
}

/** Removes what has been logged since the delete, and names a damaged log and its backups. */
export function promptLogRules(
  folder: string,
  log: readonly LoggedPrompt[] | undefined,
  purged: readonly Purged[],
): TraceRule[] {
  const damaged = leaveIfMentioned(purged, 'This damaged prompt log holds its prompts.');
  const backups = eachFileIn(folder, /^logs\.json\..*\.bak$/, damaged);
  if (!log) return [backups, [promptLogOf(folder), damaged]];
  const logged = new Set(log.map(({ sessionId }) => sessionId));
  for (const session of purged.filter(({ sessionId }) => logged.has(sessionId)))
    session.remove(promptLogPart(folder, { sessionId: [session.sessionId] }));
  return [backups];
}

/** The entries that a session's delete took from the logs of these folders. */
export async function savedPrompts(
  session: TrashedSession,
  folders: readonly string[],
): Promise<LoggedPrompt[]> {
  const saved: LoggedPrompt[] = [];
  for (const log of folders.map(promptLogOf))
    for await (const entry of session.savedRecords(log)) saved.push(asLoggedPrompt(entry));
  return saved;
}

import path from 'node:path';
import type { PartOf, Selector } from '../../model/part';
import type { TrashedSession } from '../../model/session';
import { entryAt } from '../../system/files';
import { parseJson, textAt, timeAt } from '../../system/json';
import { JsonDocument } from '../../system/json-document';
import { LONGEST_SCAN } from '../../system/lines';
import { resolveLinks } from '../../system/paths';
import type { Purged, Said, TraceRule } from './description';
import { isThere } from './side-places';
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

/**
 * What the up arrow recalls in a project. `undefined` when the log is missing or damaged. A log is
 * never trimmed and can be large, so only the entries that are wanted are held.
 */
export async function readPromptLog(
  folder: string,
  isWanted: (entry: LoggedPrompt) => boolean = () => true,
): Promise<LoggedPrompt[] | undefined> {
  const file = await resolveLinks(promptLogOf(folder));
  const stats = await entryAt(file);
  const isSafe = stats?.isFile() && stats.size <= LONGEST_SCAN;
  const document = isSafe ? await JsonDocument.read(file) : undefined;
  if (!document?.isList) return undefined;
  const log: LoggedPrompt[] = [];
  for (const { text } of document.eachMemberAt([])) {
    const entry = asLoggedPrompt(parseJson(text));
    if (isWanted(entry)) log.push(entry);
  }
  return log;
}

/** The prompts in all of a project's folders. Throws if a log cannot be seen or understood. */
export async function soundPromptLogs(
  folders: readonly string[],
  isWanted: (entry: LoggedPrompt) => boolean = () => true,
): Promise<LoggedPrompt[]> {
  const isSound = ({ sessionId, timestamp }: LoggedPrompt): boolean =>
    sessionId !== '' && timestamp !== '';
  const logs: LoggedPrompt[][] = [];
  for (const folder of folders) {
    if (!(await isThere(promptLogOf(folder)))) continue;
    const log = await readPromptLog(folder, (entry) => !isSound(entry) || isWanted(entry));
    if (!log?.every(isSound))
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

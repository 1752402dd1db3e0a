import type { TrashedSession } from '../../model/session';
import { memoize, once } from '../../system/collections';
import type { Purge, SessionIn, TraceRule } from './description';
import { savedPrompts, shellHistoryOf, soundPromptLogs } from './prompt-log';
import { isThere, readLinkedJson } from './side-places';
import { claimPrompts, leaveIfMentioned } from './trace-rules';

const UNCHANGED = 'It holds some of its commands, in a form that is not changed.';

/**
 * For each `shell_history` that is a JSON list of commands, with no ids. The prompt logs tell who typed
 * each: those of all the folders, since a relink takes a session's prompts to another.
 */
export function commandHistoryRules(
  folders: readonly string[],
  purge: Purge<SessionIn>,
): TraceRule[] {
  const typedBy = memoize(async (session: TrashedSession) =>
    (await savedPrompts(session, folders)).map(({ message }) => message.trim()).filter(Boolean),
  );
  const typedByOthers = once(async () => {
    const ids = new Set(purge.purged.map(({ sessionId }) => sessionId));
    const own = new Set((await Promise.all(purge.purged.map(typedBy))).flat());
    const logged = await soundPromptLogs(
      folders,
      ({ sessionId, message }) => !ids.has(sessionId) && own.has(message.trim()),
    );
    const inTrash = await Promise.all((await purge.trashed()).map(typedBy));
    return new Set([...logged.map(({ message }) => message.trim()), ...inTrash.flat()]);
  });
  const search = async (file: string): Promise<void> => {
    if (!(await isThere(file))) return;
    const history = await readLinkedJson(file);
    const commands = Array.isArray(history) ? new Set<unknown>(history) : undefined;
    for (const session of purge.purged) {
      const typed = await typedBy(session);
      if (!commands) await leaveIfMentioned([session], UNCHANGED, () => typed)(file);
      const run = typed.filter((each) => commands?.has(each));
      const digests = run.length > 0 ? claimPrompts(session, file, run, await typedByOthers()) : [];
      if (digests.length > 0)
        session.remove({ kind: 'entries', path: file, at: [], where: { '#$value': digests } });
    }
  };
  return folders.map((folder) => [shellHistoryOf(folder), search]);
}

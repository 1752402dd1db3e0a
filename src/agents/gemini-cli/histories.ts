import { groupBy } from '../../system/collections';
import { exists, sha256 } from '../../system/files';
import { lineDigest, readChunks, splitLines } from '../../system/lines';
import type { TraceRule } from '../kit/description';
import {
  promptLogOf,
  promptLogPart,
  promptLogRules,
  readPromptLog,
  shellHistoryOf,
  type LoggedPrompt,
} from '../kit/prompt-log';
import { hasSent } from './actions';
import { senderFinder, type PurgedFolder } from './purged';

export async function promptLogEntries(where: PurgedFolder): Promise<TraceRule[]> {
  const { folder, purged } = where;
  const [ids, sendersOf] = [
    new Set(purged.map(({ sessionId }) => sessionId)),
    senderFinder(purged),
  ];
  const log = await readPromptLog(
    folder,
    ({ sessionId, message }) => ids.has(sessionId) || sendersOf([message.trim()]).length > 0,
  );
  const rules = promptLogRules(folder, log, purged);
  return log ? [...rules, [promptLogOf(folder), () => misfiledPrompts(where, log)]] : rules;
}

/** After `/clear` or `/resume`, Gemini goes on logging under the id that it was started with. */
async function misfiledPrompts(
  { folder, purged, others }: PurgedFolder,
  log: readonly LoggedPrompt[],
): Promise<void> {
  const ids = new Set(purged.map(({ sessionId }) => sessionId));
  const sendersOf = senderFinder(purged);
  for (const logged of log) {
    const { sessionId, message, timestamp } = logged;
    if (ids.has(sessionId)) continue;
    for (const session of sendersOf([message.trim()])) {
      if (!hasSent(session.actions, logged)) continue;
      if ((await others()).some((other) => hasSent(other, logged))) {
        const why = 'It holds a prompt that another session sent too, at about the same time.';
        session.leave(promptLogOf(folder), why);
      } else {
        const where = { timestamp: [timestamp], sessionId: [sessionId] };
        session.remove(promptLogPart(folder, { ...where, '#message': [sha256(message)] }));
      }
    }
  }
}

/** Gemini keeps each `!` command once, whichever sessions ran it, and skips blank lines. */
export async function shellHistoryLines({ folder, purged, others }: PurgedFolder): Promise<void> {
  const file = shellHistoryOf(folder);
  if (!purged.some(({ actions }) => actions.commands.size > 0) || !(await exists(file))) return;
  const lines: Buffer[] = [];
  for await (const batch of splitLines(readChunks(file)))
    for (const { bytes } of batch) lines.push(bytes);
  const byCommand = groupBy(lines, (line) => line.toString('utf8').trim());
  for (const session of purged) {
    const digests: string[] = [];
    for (const command of session.actions.commands) {
      const held = byCommand.get(command);
      if (!held) continue;
      if ((await others()).some(({ commands }) => commands.has(command))) {
        session.leave(file, 'Another session ran one of its commands too.');
      } else digests.push(...held.map(lineDigest));
    }
    if (digests.length > 0) session.remove({ kind: 'log', path: file, digests });
  }
}

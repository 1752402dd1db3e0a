import path from 'node:path';
import { lineDigest } from '../../core/parts/log';
import { groupBy } from '../../system/collections';
import { exists, filesIn, sha256 } from '../../system/files';
import { readChunks, splitLines } from '../../system/lines';
import { hasSent } from './activity';
import { promptLogOf, shellHistoryOf } from './places';
import { promptLogPart, readPromptLog, type LoggedPrompt } from './prompt-log';
import { mentionedIn, senderFinder, type Site } from './purged';

export async function addPromptLog(site: Site): Promise<void> {
  const { folder, purged } = site;
  const log = await readPromptLog(folder);
  const damaged = (await filesIn(folder)).filter((file) =>
    file === promptLogOf(folder) ? !log : /^logs\.json\..*\.bak$/.test(path.basename(file)),
  );
  for (const file of damaged) {
    for (const { residue } of await mentionedIn(file, purged))
      residue.remaining.push({ path: file, why: 'This damaged prompt log holds its prompts.' });
  }
  if (!log) return;
  // The log may have appeared since the delete.
  for (const { session, residue } of purged)
    residue.parts.push(promptLogPart(folder, { sessionId: [session.sessionId] }));
  await addMisfiled(site, log);
}

/** After `/clear` or `/resume`, Gemini goes on logging under the id that it was started with. */
async function addMisfiled(site: Site, log: readonly LoggedPrompt[]): Promise<void> {
  const { folder, purged, others } = site;
  const ids = new Set(purged.map(({ session }) => session.sessionId));
  const sendersOf = senderFinder(purged);
  for (const logged of log) {
    const { sessionId, message, timestamp } = logged;
    if (ids.has(sessionId)) continue;
    for (const { activity, residue } of sendersOf([message.trim()])) {
      if (!hasSent(activity, logged)) continue;
      if ((await others()).some((other) => hasSent(other, logged))) {
        const why = 'It holds a prompt that another session sent too, at about the same time.';
        residue.remaining.push({ path: promptLogOf(folder), why });
      } else {
        const where = { timestamp: [timestamp], sessionId: [sessionId] };
        residue.parts.push(promptLogPart(folder, { ...where, '#message': [sha256(message)] }));
      }
    }
  }
}

/** Gemini keeps each `!` command once, whichever sessions ran it, and skips blank lines. */
export async function addShellHistory({ folder, purged, others }: Site): Promise<void> {
  const file = shellHistoryOf(folder);
  if (!purged.some(({ activity }) => activity.commands.size > 0) || !(await exists(file))) return;
  const lines: Buffer[] = [];
  for await (const batch of splitLines(readChunks(file)))
    for (const { bytes } of batch) lines.push(bytes);
  const byCommand = groupBy(lines, (line) => line.toString('utf8').trim());
  for (const { activity, residue } of purged) {
    const digests: string[] = [];
    for (const command of activity.commands) {
      const held = byCommand.get(command);
      if (!held) continue;
      if ((await others()).some(({ commands }) => commands.has(command))) {
        residue.remaining.push({ path: file, why: 'Another session ran one of its commands too.' });
      } else digests.push(...held.map(lineDigest));
    }
    if (digests.length > 0) residue.parts.push({ kind: 'log', path: file, digests });
  }
}

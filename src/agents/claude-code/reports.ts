import path from 'node:path';
import { known } from '../../system/look';
import { isBelow } from '../../system/paths';
import { wordsInZip } from '../../system/zip';
import type { Purged, TraceRule } from '../kit/description';
import { trashedFiles } from '../kit/messages';
import { ANY_NAME, leaveIfMentioned, mentionedIn } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import { usageDataOf } from './places';

/** Insight reports and feedback were made for the person, and may quote many sessions. They are only named. */
export function reportRules(store: string, purged: readonly Purged[]): TraceRule[] {
  const draft = leaveIfMentioned(purged, 'This feedback quotes it.');
  return [
    eachFileIn(usageDataOf(store), ANY_NAME, (file) => insightReport(file, purged)),
    eachFileIn(path.join(store, 'feedback'), ANY_NAME, draft),
    eachFileIn(path.join(store, 'feedback', 'drafts'), ANY_NAME, draft),
    eachFileIn(path.join(store, 'feedback-bundles'), ANY_NAME, (file) =>
      file.endsWith('.zip') ? feedbackBundle(file, purged) : draft(file),
    ),
  ];
}

/** A report quotes sessions without their ids. Each one that it drew on has usage data. */
async function insightReport(file: string, purged: readonly Purged[]): Promise<void> {
  const mentioned = await mentionedIn(file, purged);
  for (const session of purged) {
    const wasAnalysed = trashedFiles(session).some((each) => isBelow(path.dirname(file), each));
    if (mentioned.includes(session) || (wasAnalysed && file.endsWith('.html')))
      session.leave(file, 'This report of `/insights` may quote it.');
  }
}

async function feedbackBundle(file: string, purged: readonly Purged[]): Promise<void> {
  const wordsOf = ({ sessionId, lineage }: Purged): string[] => [sessionId, lineage ?? sessionId];
  const found = await known(() => wordsInZip(file, purged.flatMap(wordsOf)));
  for (const session of purged) {
    if (found.is === 'unknown')
      session.leave(file, `This feedback bundle may quote it, but cannot be read: ${found.reason}`);
    else if (wordsOf(session).some((word) => found.value.has(word)))
      session.leave(file, 'This feedback bundle quotes it.');
  }
}

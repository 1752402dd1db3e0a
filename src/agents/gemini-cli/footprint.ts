import path from 'node:path';
import type { Footprint } from '../../core/agent';
import type { Part, Renewal } from '../../core/parts/schema';
import { memoize } from '../../system/collections';
import { exists, namesIn } from '../../system/files';
import type { Copy, GeminiSession } from './list';
import { isDocument, isScanned, promptLogOf } from './places';
import { promptLogPart } from './prompt-log';
import { sideFileFinder } from './side-files';

const RENEWAL_LINE = JSON.stringify({ $set: { lastUpdated: '{now}' } });

export async function footprintsOf(
  targets: readonly GeminiSession[],
  live: readonly GeminiSession[],
): Promise<Footprint[]> {
  const sideFilesOf = sideFileFinder(live);
  const hasPromptLog = memoize((folder: string) => exists(promptLogOf(folder)));
  const footprints: Footprint[] = [];
  for (const { sessionId, project, copies } of targets) {
    const parts = copies.map(({ file }): Part => ({ kind: 'owned', path: file }));
    const { files, subagents } = await sideFilesOf({ sessionId, project });
    let todos = 0;
    for (const file of files) {
      parts.push({ kind: 'owned', path: file });
      if (project.folders.includes(path.dirname(file))) todos += await countTodos(file);
    }
    for (const folder of project.folders) {
      if (await hasPromptLog(folder)) parts.push(promptLogPart(folder, { sessionId: [sessionId] }));
    }
    footprints.push({ parts, renewal: renewalOf(copies), subagents, todos });
  }
  return footprints;
}

async function countTodos(artifacts: string): Promise<number> {
  const names = await namesIn(path.join(artifacts, 'tracker'));
  return names.filter((name) => name.endsWith('.json')).length;
}

/**
 * Retention goes by the recorded `lastUpdated`, and one expired copy takes all the others with it.
 * Gemini resumes the copy with the latest time, so they must keep their order.
 */
function renewalOf(copies: readonly Copy[]): Renewal {
  const renewed = copies
    .filter(({ file, facts }) => isScanned(file) && facts.sessionId && facts.lastUpdated)
    .map(({ file }, rank) => ({ path: file, olderByMs: rank * 1000 }));
  return {
    // Tool outputs are swept by their folder's time.
    touch: true,
    append: renewed
      .filter((each) => !isDocument(each.path))
      .map((each) => ({ ...each, line: RENEWAL_LINE })),
    stamp: renewed
      .filter((each) => isDocument(each.path))
      .map((each) => ({ ...each, key: 'lastUpdated' })),
  };
}

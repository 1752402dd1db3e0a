import path from 'node:path';
import type { Part } from '../../model/part';
import { memoize, sum } from '../../system/collections';
import { exists, namesIn } from '../../system/files';
import type { Batch, FootprintFinder } from '../kit/description';
import { ownFile } from '../kit/footprints';
import type { GeminiSession } from './list';
import { promptLogOf } from './places';
import { promptLogPart } from './prompt-log';
import { sideFileFinder } from './side-files';

export function footprints({ live }: Batch<GeminiSession>): FootprintFinder<GeminiSession> {
  const sideFilesOf = sideFileFinder(live);
  const hasPromptLog = memoize((folder: string) => exists(promptLogOf(folder)));
  return async ({ sessionId, project, copies }) => {
    const { files, subagents } = await sideFilesOf({ sessionId, project });
    const [main, ...others] = copies.map(({ file }) => ownFile(file));
    const parts: Part[] = [...others, ...files.map(ownFile)];
    for (const folder of project.folders) {
      if (await hasPromptLog(folder)) parts.push(promptLogPart(folder, { sessionId: [sessionId] }));
    }
    const artifacts = files.filter((file) => project.folders.includes(path.dirname(file)));
    return { main, parts, subagents, todos: sum(await Promise.all(artifacts.map(countTodos))) };
  };
}

async function countTodos(artifacts: string): Promise<number> {
  const names = await namesIn(path.join(artifacts, 'tracker'));
  return names.filter((name) => name.endsWith('.json')).length;
}

import path from 'node:path';
import { parentsOf } from '../../system/paths';
import { commandHistoryRules } from '../kit/command-history';
import type { Purge, Purged, TraceRule } from '../kit/description';
import { promptLogRules, readPromptLog } from '../kit/prompt-log';
import { ANY_NAME, leaveUnlessEmpty, removeOwnLines } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import type { QwenSession } from './list';
import { folderNameOf, projectsOf } from './places';
import { tempFoldersOf } from './side-files';

const IN_MEMORY = "Qwen's memory, which is never touched, may hold notes drawn from the session.";

export function traces(purge: Purge<QwenSession>): TraceRule[] {
  const { store, purged } = purge;
  // What has only the id is also a live namesake's.
  const live = new Set(purge.live.map(({ sessionId }) => sessionId));
  const alone = purged.filter(({ sessionId }) => !live.has(sessionId));
  const ids = new Set(alone.map(({ sessionId }) => sessionId));
  const inLog: TraceRule[1] = async (at) =>
    promptLogRules(at, await readPromptLog(at, ({ sessionId }) => ids.has(sessionId)), alone);
  const inTemp = (folders: string[]): TraceRule[] => [
    ...folders.map((folder): TraceRule => [folder, inLog]),
    ...commandHistoryRules(folders, purge),
  ];
  // A project's memory belongs to the top of its repository.
  const memoriesOf = ({ cwd }: Purged): string[] => [
    path.join(store.folder, 'memories'),
    ...(cwd ? [cwd, ...parentsOf(cwd)] : []).map((at) =>
      path.join(projectsOf(store), folderNameOf(at), 'memory'),
    ),
  ];
  return [
    [path.join(store.folder, 'tmp'), async () => inTemp(await tempFoldersOf(store.folder))],
    [path.join(store.home, 'usage_record.jsonl'), removeOwnLines(alone, 'sessionId')],
    eachFileIn(path.join(store.folder, 'usage'), ANY_NAME, removeOwnLines(alone, 'sessionId')),
    ...purged.flatMap((each) =>
      memoriesOf(each).map((at): TraceRule => [at, leaveUnlessEmpty([each], IN_MEMORY)]),
    ),
  ];
}

import type { Source } from '../../model/message';
import { sha256 } from '../../system/files';
import { textAt, timeAt, type JsonObject } from '../../system/json';
import { abandonedAmong, type TreeRecord } from '../kit/branches';
import type { Said } from '../kit/description';
import { needsTheStart, recordsOf, surveyor } from '../kit/records';
import { withInheritedOutput } from './inherited-output';
import type { ClaudeSession } from './list';
import { promptOf } from './prompt';
import { PromptQueue } from './queue';
import { isResult, saidIn } from './record';

/** A reply that is older by more than this than the first one read is a copy of an earlier record. */
const CLOCK_SLACK_MS = 60_000;

/** A rewind leaves its turns in the file. The next prompt names an earlier record as its parent. */
const rewoundIn = surveyor((records) => abandonedAmong(treeOf(records)));

async function* treeOf(records: AsyncIterable<JsonObject>): AsyncGenerator<TreeRecord> {
  for await (const record of records) {
    const id = textAt(record, 'uuid');
    if (id === undefined || record.isSidechain === true) continue;
    const parent = textAt(record, 'parentUuid') ?? textAt(record, 'logicalParentUuid');
    const isRoot = parent === undefined && record.parentUuid === null;
    yield {
      id,
      parent: isRoot ? null : parent,
      beginsTurn: promptOf(record) !== undefined && !isResult(record),
    };
  }
}

export async function* messages(source: Source<ClaudeSession>): AsyncGenerator<Said> {
  const transcript = source.locate(source.location);
  if (transcript === undefined || source.sieve?.rejectsFile?.(transcript)) return;
  const own = messagesIn(source, transcript, await rewoundIn(source, transcript));
  yield* withInheritedOutput(source, own);
}

/** Only a session's own transcript has `rewound` records. */
export async function* messagesIn(
  source: Source,
  transcript: string | undefined,
  rewound?: ReadonlySet<string>,
): AsyncGenerator<Said> {
  const isOwn = transcript === source.locate(source.location);
  const [seen, queue] = [new Set<string>(), new PromptQueue()];
  let firstAt: number | undefined;
  for await (const record of recordsOf(source, transcript)) {
    const [uuid, said] = [textAt(record, 'uuid') ?? '', saidIn(record)];
    yield* queue.before(record, said);
    if (said.length === 0) continue;
    const at = timeAt(record, 'timestamp');
    if (record.type === 'assistant' && at !== undefined && at < (firstAt ??= at) - CLOCK_SLACK_MS)
      needsTheStart(source, transcript);
    // Compaction writes earlier records again. A copy that says something else is no copy.
    const key = sha256(`${uuid} ${said.map(({ text }) => text).join()}`);
    if (uuid && seen.has(key)) continue;
    seen.add(key);
    // The first releases kept subagents in the session's own transcript.
    const subagent =
      isOwn && record.isSidechain === true
        ? { subagent: textAt(record, 'agentId') ?? 'sidechain' }
        : {};
    for (const each of said) yield { ...each, ...subagent, at, undone: rewound?.has(uuid) };
  }
  yield* queue.rest();
}

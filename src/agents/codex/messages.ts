import type { Source } from '../../model/message';
import { textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { recordsIn } from '../../system/lines';
import type { Sieve } from '../../system/sift';
import { isPacked, readUnpacked } from '../../system/zstd';
import type { Said } from '../kit/description';
import { notes } from '../kit/messages';
import { recordsOf, surveyor } from '../kit/records';
import {
  familyOf,
  inheritedBy,
  stretchesOf,
  withReverts,
  type Rollout,
  type Stretch,
} from './history';
import type { CodexSession } from './list';
import { Narrator } from './narrator';
import { madeAt } from './rollout-files';
import { newPromptFinder } from './voices';

const TURN_START = 'task_started';

/** Only the last rollout grows. What comes before it is read when that is read from its start. */
export function plainTranscript(source: Source<CodexSession>): string | undefined {
  const last = familyOf(source).get(source.sessionId)?.at(-1);
  return last && !isPacked(last.path) ? source.locate(last.path) : undefined;
}

export async function* messages(source: Source<CodexSession>): AsyncGenerator<Said> {
  const rollouts = familyOf(source).get(source.sessionId) ?? [];
  const isFromMiddle = Boolean(source.trail?.start);
  const own = await stretchesOf(source, isFromMiddle ? rollouts.slice(-1) : rollouts);
  const inherited = own[0] && !isFromMiddle ? await inheritedBy(source, own[0]) : [];
  const stretches = withReverts([...inherited, ...own]);
  for (const [index, stretch] of stretches.entries()) {
    if (!isFromMiddle) yield* notes(originOf(stretch, stretches[index - 1]));
    yield* messagesIn(source, stretch, { hasPast: isFromMiddle || index > 0 });
  }
}

/** What it inherits is in its parent's conversation already. */
export async function* subagentMessages(
  source: Source<CodexSession>,
  rollouts: readonly Rollout[],
): AsyncGenerator<Said> {
  for (const stretch of withReverts(await stretchesOf(source, rollouts)))
    yield* messagesIn(source, stretch, {
      hasPast: true,
      skipsCopy: stretch.facts.forkedFrom !== undefined,
    });
}

function originOf({ threadId, facts }: Stretch, before: Stretch | undefined): string | undefined {
  if (before)
    return before.threadId === threadId
      ? undefined
      : `[Forked from ${before.threadId}, which keeps any subagents and pastes of the turns above.]`;
  return (
    facts.baseRolloutId &&
    `[Left out: the earlier turns. They are in ${facts.forkedFrom ?? facts.baseRolloutId}, which cannot be found.]`
  );
}

async function* messagesIn(
  source: Source,
  stretch: Stretch,
  { hasPast, skipsCopy }: { hasPast: boolean; skipsCopy?: boolean },
): AsyncGenerator<Said> {
  const { end = Infinity, undoneFrom = Infinity } = stretch;
  const rolledBack = (await rolledBackIn(source, stretch.file)) ?? [];
  const narrator = new Narrator(stretch.threadId, hasPast);
  const isCopied = skipsCopy ? copyTest(stretch) : undefined;
  let count = 0;
  let marks: Pick<Said, 'at' | 'undone'> = {};
  for await (const record of recordsAt(skipsCopy ? seeingTurns(source) : source, stretch)) {
    const [index, ordinal] = [count++, Number(record.ordinal ?? 0)];
    if (ordinal >= end) break;
    if (isCopied?.(record)) continue;
    marks = {
      at: timeAt(record, 'timestamp'),
      undone: ordinal >= undoneFrom || rolledBack.some(([from, to]) => from <= index && index < to),
    };
    for (const said of narrator.tell(record)) yield { ...said, ...marks };
  }
  for (const said of narrator.rest()) yield { ...said, ...marks };
}

function recordsAt(source: Source, { file, path }: Stretch): AsyncIterable<JsonObject> {
  // Release 0.1.0 cut long names in the trash, and with them the `.zst`.
  const isMisnamed = file !== undefined && isPacked(path) && !isPacked(file);
  return isMisnamed ? recordsIn(readUnpacked(file, true)) : recordsOf(source, file);
}

/** Older releases undo turns with an event that says how many. Gives their records' places. */
const rolledBackIn = surveyor(async (records) => {
  const newPromptIn = newPromptFinder();
  const [prompts, spans]: [number[], [from: number, to: number][]] = [[], []];
  let index = 0;
  for await (const record of records) {
    if (newPromptIn(record)) prompts.push(index);
    const turns = Number(valueAt(record, 'payload', 'num_turns'));
    if (textAt(record, 'payload', 'type') === 'thread_rolled_back' && turns > 0) {
      const undone = prompts.splice(-turns);
      spans.push([undone.length < turns ? 0 : (undone[0] ?? 0), index]);
    }
    index++;
  }
  return spans;
});

/**
 * A subagent that was given its parent's context begins with a copy of those turns, which are older
 * than itself. Builds a function that is given each record in turn, and says if it is of the copy.
 */
function copyTest({ threadId, facts: { ownFrom } }: Stretch): (record: JsonObject) => boolean {
  let isCopied = ownFrom !== undefined;
  return ({ ordinal, payload }) => {
    if (textAt(payload, 'type') === TURN_START)
      isCopied = (madeAt(textAt(payload, 'turn_id') ?? '') ?? Infinity) < (madeAt(threadId) ?? 0);
    return isCopied && !(Number(ordinal) >= Number(ownFrom));
  };
}

/** Lets a search see where the copy ends. */
function seeingTurns(source: Source): Source {
  const { sieve } = source;
  const wider: Sieve = (bytes) => sieve?.(bytes) || bytes.includes(TURN_START);
  return sieve ? { ...source, sieve: wider } : source;
}

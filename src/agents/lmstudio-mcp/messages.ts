import type { Source } from '../../model/message';
import { listAt, textAt, timeAt, valueAt } from '../../system/json';
import type { Said, SessionIn } from '../kit/description';
import { decodedText } from '../kit/messages';
import { recordsOfSession, type Stored } from './records';

/** A task that ended well is also two turns. Only the task has the reasoning, or a prompt with no answer. */
export async function* messages(source: Source<SessionIn>): AsyncGenerator<Said> {
  const { session, drafts, tasks } = await recordsOfSession(source);
  const documents = [session, ...drafts].map(({ value }) => value);
  const turns = turnsIn(documents);
  const taskOf = answersOf(tasks, turns);
  const answered = new Set(taskOf.values());
  const waiting = tasks.filter((task) => !answered.has(task));
  const mark = ({ isDamaged }: Stored = {}): void => {
    if (isDamaged && source.trail) source.trail.damaged++;
  };
  function* tasksBefore(time: number): Generator<Said> {
    while (waiting[0] && (timeAt(waiting[0].value, 'started_at') ?? 0) < time) {
      const task = waiting.shift() as Stored;
      yield* saidInTask(task.value);
      mark(task);
    }
  }

  const instructions = documents.map((each) => textAt(each, 'system_prompt')).find(Boolean);
  if (instructions) yield { role: 'note', text: instructions };
  for (const turn of turns) {
    if (textAt(turn, 'role') !== 'assistant') yield* tasksBefore(timeAt(turn, 'at') ?? 0);
    yield* saidInTurn(turn, taskOf.get(turn)?.value);
    mark(taskOf.get(turn));
  }
  mark(session);
  yield* tasksBefore(Infinity);
}

/** A draft repeats the session's turns, perhaps cut short, and adds those that were being saved. */
function turnsIn(documents: readonly unknown[]): unknown[] {
  const [own = [], ...drafted] = documents.map((each) => listAt(each, 'turns'));
  const turns = [...own];
  for (const draft of drafted) {
    const isKnown = (turn: unknown, index: number): boolean =>
      index < turns.length && contentOf(turns[index]).startsWith(contentOf(turn));
    for (const turn of draft.filter((each, index) => !isKnown(each, index))) turns.push(turn);
  }
  return turns;
}

/** The task behind each reply that has one. Old tasks are pruned, so the last of equal replies is meant. */
function answersOf(tasks: readonly Stored[], turns: readonly unknown[]): Map<unknown, Stored> {
  const found = new Map<unknown, Stored>();
  for (const task of tasks.toReversed()) {
    if (textAt(task.value, 'status') !== 'done') continue;
    const reply = turns.findLast(
      (turn, index) =>
        textAt(turn, 'role') === 'assistant' &&
        !found.has(turn) &&
        contentOf(turn) === (textAt(task.value, 'answer') ?? '') &&
        contentOf(turns[index - 1]) === textAt(task.value, 'prompt'),
    );
    if (reply) found.set(reply, task);
  }
  return found;
}

function contentOf(turn: unknown): string {
  return textAt(turn, 'content') ?? '';
}

function* saidInTurn(turn: unknown, task: unknown): Generator<Said> {
  const [role, at] = [textAt(turn, 'role'), timeAt(turn, 'at')];
  yield { role: 'thinking', text: textAt(task, 'reasoning') ?? '', at };
  yield* toolCallsOf(turn, at);
  yield {
    role: role === 'user' || role === 'assistant' ? role : 'note',
    text: contentOf(turn),
    at,
  };
  // The server keeps only the paths of files, and the number of images.
  const files = listAt(turn, 'files').filter((each) => typeof each === 'string');
  const images = valueAt(turn, 'images');
  if (typeof images === 'number' && images > 0) files.push(`[images: ${images}]`);
  yield { role: 'note', text: files.join('\n'), at };
  yield { role: 'note', text: textAt(task, 'warning') ?? '', at };
}

function* saidInTask(task: unknown): Generator<Said> {
  const startedAt = timeAt(task, 'started_at');
  const at = timeAt(task, 'finished_at') ?? timeAt(task, 'heartbeat_at');
  yield { role: 'user', text: textAt(task, 'prompt') ?? '', at: startedAt };
  yield { role: 'thinking', text: textAt(task, 'reasoning') ?? '', at };
  yield* toolCallsOf(task, at);
  const answer = textAt(task, 'answer') ?? textAt(task, 'progress', 'partial');
  yield { role: 'assistant', text: answer ?? '', at };
  yield { role: 'note', text: textAt(task, 'error') ?? textAt(task, 'warning') ?? '', at };
}

function* toolCallsOf(record: unknown, at: number | undefined): Generator<Said> {
  for (const call of listAt(record, 'tool_calls')) {
    const tool = textAt(call, 'tool');
    yield { role: 'tool-call', text: decodedText(valueAt(call, 'arguments')), tool, at };
    const result = valueAt(call, 'output') ?? valueAt(call, 'failed');
    yield { role: 'tool-result', text: decodedText(result), tool, at };
  }
}

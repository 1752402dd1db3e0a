import { groupBy, unique } from '../../system/collections';
import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { note, plainText } from '../kit/messages';
import { shownBy } from './parts';
import { paired, toolCallsOf, type ToolCall } from './tool-calls';
import { toolUse } from './tool-use';

const CANCELLED = 2;
const [OPENING_FENCE, CLOSING_FENCE] = [/(?:^|\n)`{3,}\w*\n$/, /^\n?`{3,}\n/];

interface Step {
  part: unknown;
  /** The id of the call that began the subagent whose step it is. */
  subagent?: string;
  undone: boolean;
}

/** The response to a request. Its text is stored in pieces, which are joined as VS Code shows them. */
export function responseTo(request: JsonObject): Said[] {
  const [steps, calls] = [stepsOf(request), toolCallsOf(request)];
  const invocations = steps.filter(({ part, subagent }) => isInvocation(part) && !subagent);
  const pairs = paired(
    invocations.map(({ part }) => part),
    calls,
  );
  const said = joinReplies([...saidIn(steps, pairs)]);
  const last = said.at(-1)?.role === 'assistant' ? said.splice(-1) : [];
  const shown = new Set(pairs.values());
  const isCancelled =
    request.isCanceled === true || valueAt(request, 'modelState', 'value') === CANCELLED;
  return [
    ...said,
    // What VS Code did not show has no place of its own.
    ...(said.some(({ role }) => role === 'thinking') ? [] : thoughtsOf(request)),
    ...calls.flatMap((call) => (shown.has(call) ? [] : toolUse(undefined, call))),
    ...summariesOf(request).map(note),
    ...last.map((reply) => ({ ...reply, at: timeAt(request, 'modelState', 'completedAt') })),
    note(
      textAt(request, 'result', 'errorDetails', 'message') ?? (isCancelled ? '[Cancelled]' : ''),
    ),
  ];
}

const kindOf = (part: unknown): string | undefined => textAt(part, 'kind');
const isInvocation = (part: unknown): boolean => kindOf(part) === 'toolInvocationSerialized';

function stepsOf(request: JsonObject): Step[] {
  const stop = textAt(request, 'shouldBeRemovedOnSend', 'afterUndoStop');
  let [undone, editor]: [boolean, string?] = [false];
  return withoutEditFences([request.response].flat()).map((part) => {
    const subagent = textAt(part, 'subAgentInvocationId');
    undone ||= stop !== undefined && kindOf(part) === 'undoStop' && textAt(part, 'id') === stop;
    // Only the part that announces an edit says whose it is.
    if (kindOf(part) === 'codeblockUri') editor = subagent;
    return { part, undone, subagent: kindOf(part)?.endsWith('EditGroup') ? editor : subagent };
  });
}

/** An edit is announced inside an empty code block, which VS Code draws as the file's name. */
function withoutEditFences(parts: unknown[]): unknown[] {
  let [before, isAnnounced] = [-1, false];
  for (const [index, part] of parts.entries()) {
    isAnnounced ||= kindOf(part) === 'codeblockUri';
    const text = kindOf(part) === undefined ? textAt(part, 'value') : undefined;
    if (text === undefined) continue;
    const earlier = textAt(parts[before], 'value') ?? '';
    if (isAnnounced && OPENING_FENCE.test(earlier) && CLOSING_FENCE.test(text)) {
      parts[before] = { value: earlier.replace(OPENING_FENCE, '') };
      parts[index] = { value: text.replace(CLOSING_FENCE, '') };
    }
    [before, isAnnounced] = [index, false];
  }
  return parts;
}

/** A subagent's steps follow its call, mixed with those of others. They move before its result. */
function* saidIn(steps: readonly Step[], pairs: Map<unknown, ToolCall>): Generator<Said> {
  const stepsBy = groupBy(steps, ({ subagent }) => subagent);
  const waiting = new Set(steps);
  let lastInput = '';
  function* tell(step: Step): Generator<Said> {
    if (!waiting.delete(step)) return;
    const { part, ...marks } = step;
    if (!isInvocation(part))
      return yield* shownBy(part, lastInput).map((message) => ({ ...message, ...marks }));
    const [call, result] = toolUse(part, pairs.get(part));
    lastInput = call.text;
    yield { ...call, ...marks };
    for (const own of stepsBy.get(textAt(part, 'toolCallId') ?? '') ?? []) yield* tell(own);
    yield { ...result, ...marks };
  }
  for (const step of steps) yield* tell(step);
}

function joinReplies(pieces: readonly Said[]): Said[] {
  const joined: Said[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    if (piece.role === 'assistant' && last?.role === 'assistant' && last.undone === piece.undone)
      last.text += piece.text;
    else if (piece.text !== '' || piece.role.startsWith('tool-')) joined.push(piece);
  }
  return joined.filter(({ role, text }) => role !== 'assistant' || text.trim() !== '');
}

function thoughtsOf(request: JsonObject): Said[] {
  return listAt(request, 'result', 'metadata', 'toolCallRounds').map((round) => ({
    role: 'thinking',
    text: plainText(valueAt(round, 'thinking', 'text')),
  }));
}

/** What Copilot put in the place of earlier turns. */
function summariesOf(request: JsonObject): string[] {
  const metadata = valueAt(request, 'result', 'metadata');
  const summaries = [...listAt(metadata, 'summaries'), valueAt(metadata, 'summary')];
  return unique(summaries.flatMap((each) => textAt(each, 'text') ?? []));
}

import { groupBy } from '../../system/collections';
import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';

/** A call as Copilot records it in a request's result. The response has only what VS Code showed. */
export interface ToolCall {
  id: string;
  name?: string;
  input: unknown;
  result: unknown;
}

/** Copilot adds a counter to the id that the model gave. */
export function shownIdOf(id: string): string {
  return id.replace(/__vscode-\d+$/, '');
}

export function toolCallsOf(request: JsonObject): ToolCall[] {
  const metadata = valueAt(request, 'result', 'metadata');
  return listAt(metadata, 'toolCallRounds')
    .flatMap((round) => listAt(round, 'toolCalls'))
    .map((call) => {
      const id = textAt(call, 'id') ?? '';
      return {
        id: shownIdOf(id),
        name: textAt(call, 'name'),
        input: valueAt(call, 'arguments'),
        result: valueAt(metadata, 'toolCallResults', id),
      };
    });
}

/** The call behind each invocation that was shown, where that is clear. */
export function paired(
  invocations: readonly unknown[],
  calls: readonly ToolCall[],
): Map<unknown, ToolCall> {
  const pairs = new Map<unknown, ToolCall>();
  const pairBy = (field: string, key: 'id' | 'name'): void => {
    const waiting = groupBy(calls, (call) => call[key]);
    for (const part of invocations) {
      const call = waiting.get(shownIdOf(textAt(part, field) ?? ''))?.shift();
      if (call) pairs.set(part, call);
    }
  };
  pairBy('toolCallId', 'id');
  if (pairs.size > 0) return pairs;
  // Earlier releases gave an invocation an id of its own, and most tools have two names.
  if (invocations.length !== calls.length) pairBy('toolId', 'name');
  else calls.forEach((call, index) => pairs.set(invocations[index], call));
  return pairs;
}

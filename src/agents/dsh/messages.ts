import type { Message, Source } from '../../model/message';
import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { recordOf, splitLines } from '../../system/lines';
import type { Sieve } from '../../system/sift';
import type { Said } from '../kit/description';
import { decodedText } from '../kit/messages';
import { readLog } from './frames';
import type { DshSession } from './session';
import { logsIn } from './log';

/** The Harness sends these as the person's messages, but they belong to its system prompt. */
const STANDING_CONTEXT = new Set<unknown>(['instructions', 'catalog', 'snapshot']);

export function messages(source: Source<DshSession>): AsyncIterable<Said> {
  return messagesIn(source.locate(source.location), { sieve: source.sieve });
}

/** The conversation in a session's folder. `ownOnly` leaves out what it began with as a copy. */
export async function* messagesIn(
  folder: string | undefined,
  { sieve, ownOnly = false }: { sieve?: Sieve; ownOnly?: boolean },
): AsyncGenerator<Said> {
  const [log] = folder === undefined ? [] : logsIn(folder);
  if (!log) return;

  let firstSeq: number | undefined;
  for await (const lines of splitLines(readLog(log.file))) {
    for (const line of lines) {
      firstSeq ??= ownOnly ? Number(recordOf(line)?.seedLength) || 0 : 0;
      const event = sieve?.(line.bytes) === false ? undefined : recordOf(line);
      if (!event || Number(event.seq) < firstSeq) continue;
      const callId =
        textAt(event, 'data', 'message', 'source', 'callId') ??
        (event.type === 'tool/call' ? textAt(event, 'data', 'callId') : undefined);
      for (const said of saidIn(event)) yield { ...said, callId, at: timeAt(event, 'time') };
    }
  }
}

/** Streamed chunks, the inbox and a reply's blocks of tool calls all repeat one of these events. */
function saidIn({ type, data, surfaceOp }: JsonObject): Message[] {
  const tool = textAt(data, 'name');
  const call = (): Message => ({
    role: 'tool-call',
    tool,
    text: decodedText(valueAt(data, 'arguments')),
  });
  switch (type) {
    case 'user/message': {
      if (STANDING_CONTEXT.has(valueAt(data, 'source', 'form'))) return [];
      const role = textAt(data, 'source', 'kind') === 'user' ? 'user' : 'note';
      return [{ role, text: textOf(data) }];
    }
    case 'assistant/message':
      return listAt(data, 'message', 'content').map((block) => ({
        role: textAt(block, 'type') === 'reasoning' ? 'thinking' : 'assistant',
        text: textAt(block, 'text') ?? '',
      }));
    case 'tool/call':
      return [call()];
    case 'tool/result':
      // A compaction logs a shortened copy of a result, to take its place.
      if (textAt(surfaceOp, 'op') === 'replace') return [];
      return [{ role: 'tool-result', text: textOf(valueAt(data, 'message')) }];
    case 'tool/code-dispatch':
      return [call(), { role: 'tool-result', tool, text: textOf(data) }];
    case 'command/run':
      return [
        { role: 'note', text: `/${tool ?? ''} ${textAt(data, 'args')?.trim() ?? ''}`.trim() },
      ];
    case 'turn/end':
      return [{ role: 'note', text: textAt(data, 'reason', 'error', 'message') ?? '' }];
  }
  return [];
}

/** A tool's result is a block that holds blocks. */
function textOf(message: unknown): string {
  return listAt(message, 'content')
    .flatMap((block) =>
      textAt(block, 'type') === 'tool-result' ? listAt(block, 'content') : block,
    )
    .map((block) => {
      const type = textAt(block, 'type');
      return textAt(block, 'text') ?? (type === 'image' || type === 'file' ? `[${type}]` : '');
    })
    .join('\n');
}

import type { Message, Source } from '../../model/message';
import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { readChunks, recordsIn, upToScanLimit } from '../../system/lines';
import { siftRecords } from '../../system/sift';
import { plainText } from '../kit/messages';

export async function* messages(source: Source): AsyncGenerator<Message> {
  for await (const record of siftRecords(source.locate(source.location), source.sieve))
    for (const said of saidIn(record)) yield { ...said, at: timeAt(record, 'timestamp') };
}

/** What the person typed, with the id of its record and the time in its message. */
export type Prompt = { text: string; id?: string; at?: number };

export async function* promptsIn(file: string | undefined): AsyncGenerator<Prompt> {
  for await (const record of file ? recordsIn(upToScanLimit(readChunks(file)), '"user"') : []) {
    const { message } = record;
    if (textAt(message, 'role') === 'user')
      yield { text: textOf(message), id: textAt(record, 'id'), at: timeAt(message, 'timestamp') };
  }
}

function saidIn(record: JsonObject): Message[] {
  const { type, message } = record;
  // Summaries of a compaction or of an abandoned branch, and what an extension adds.
  if (type !== 'message')
    return [{ role: 'note', text: textAt(record, 'summary') ?? textOf(record) }];
  switch (textAt(message, 'role')) {
    case 'system':
      return [];
    case 'user':
      return [{ role: 'user', text: textOf(message) }];
    case 'assistant':
      return [
        ...listAt(message, 'content').map(replyIn),
        { role: 'note', text: textAt(message, 'errorMessage') ?? '' },
      ];
    case 'toolResult':
      return [{ role: 'tool-result', tool: textAt(message, 'toolName'), text: textOf(message) }];
    case 'bashExecution':
      return [
        { role: 'user', text: `!${textAt(message, 'command') ?? ''}` },
        { role: 'tool-result', tool: 'bash', text: textAt(message, 'output') ?? '' },
      ];
  }
  return [{ role: 'note', text: textOf(message) }];
}

function replyIn(block: unknown): Message {
  const [type, tool] = [textAt(block, 'type'), textAt(block, 'name')];
  if (type === 'toolCall')
    return { role: 'tool-call', tool, text: plainText(valueAt(block, 'arguments')) };
  if (type === 'thinking') return { role: 'thinking', text: textAt(block, 'thinking') ?? '' };
  return { role: 'assistant', text: textAt(block, 'text') ?? '' };
}

export function textOf(message: unknown): string {
  const blocks = listAt(message, 'content').map(
    (block) => textAt(block, 'text') ?? (textAt(block, 'type') === 'image' ? '[image]' : ''),
  );
  return textAt(message, 'content') ?? blocks.join('\n');
}

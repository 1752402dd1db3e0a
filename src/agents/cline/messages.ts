import path from 'node:path';
import type { Source } from '../../model/message';
import { filesIn } from '../../system/files';
import type { Aside, Said } from '../kit/description';
import { listItems, type Reading } from '../kit/list-items';
import { saidIn } from '../kit/tasks/blocks';
import { taskAsides, taskMessages } from '../kit/tasks/messages';
import { isTask, messagesOf } from './places';

const MESSAGES = '.messages.json';

export function messages(source: Source): AsyncIterable<Said> {
  return isTask(source)
    ? taskMessages(source)
    : saidInFile(source, source.locate(messagesOf(source.location)));
}

async function* saidInFile(reading: Reading, file: string | undefined): AsyncGenerator<Said> {
  for await (const message of listItems(reading, file, 'messages')) yield* saidIn(message, 'user');
}

export async function* promptsIn(file: string | undefined): AsyncGenerator<string> {
  for await (const { role, text } of saidInFile({}, file)) if (role === 'user') yield text;
}

/** Subagents and teammates each have a file beside the session's. */
export async function* asides(source: Source): AsyncGenerator<Aside, void> {
  if (isTask(source)) return yield* taskAsides(source);
  const folder = source.locate(source.location);
  for (const file of folder === undefined ? [] : await filesIn(folder)) {
    const subagent = path.basename(file, MESSAGES);
    if (!file.endsWith(MESSAGES) || subagent === source.sessionId) continue;
    const ids: string[] = [];
    for await (const task of source.sieve ? [] : promptsIn(file)) {
      ids.push(task);
      break;
    }
    yield { subagent, ids, messages: () => saidInFile(source, file) };
  }
}

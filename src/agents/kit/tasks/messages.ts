import path from 'node:path';
import type { Source } from '../../../model/message';
import { textAt, timeAt } from '../../../system/json';
import { textAsidesIn } from '../asides';
import type { Aside, Said } from '../description';
import { firstItem, listItems } from '../list-items';
import { decodedText } from '../messages';
import { saidIn } from './blocks';
import { API_HISTORY, UI_MESSAGES } from './places';

const SHOWN_AS: Record<string, Said['role']> = {
  user_feedback: 'user',
  text: 'assistant',
  completion_result: 'assistant',
  reasoning: 'thinking',
};

/** What the model was sent, which has the tools' whole results. Where that is lost, what was shown. */
export async function* taskMessages(
  source: Source,
  folder = source.location,
): AsyncGenerator<Said> {
  const [sent, shown] = [API_HISTORY, UI_MESSAGES].map((name) =>
    source.locate(path.join(folder, name)),
  );
  for await (const message of listItems(source, sent)) yield* saidIn(message, 'note');
  // Not by what was given, since a sieve may have rejected it all.
  if (await firstItem(sent)) return;
  const task = await firstItem(shown);
  for await (const message of listItems(source, shown)) {
    // Most releases store the task as they store a reply.
    const isTask = message.ts === task?.ts && message.text === task?.text;
    const role = isTask ? 'user' : (SHOWN_AS[textAt(message, 'say') ?? ''] ?? 'note');
    yield { role, text: decodedText(textAt(message, 'text')), at: timeAt(message, 'ts') };
  }
}

/** Its subtasks, and the long output of its commands and of theirs. */
export async function* taskAsides(source: Source): AsyncGenerator<Aside, void> {
  const folderOf = (id: string): string => path.join(path.dirname(source.location), id);
  const subtasks =
    source.trashed?.subagents ?? source.descendants?.map((each) => each.sessionId) ?? [];
  for (const id of subtasks)
    yield { subagent: id, names: [id], messages: () => taskMessages(source, folderOf(id)) };
  for (const id of [source.sessionId, ...subtasks]) {
    const output = path.join(folderOf(id), 'command-output');
    yield* textAsidesIn(output, source.locate(output), source.sieve);
  }
}

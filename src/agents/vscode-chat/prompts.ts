import type { Message, Source } from '../../model/message';
import { textAt, timeAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import { userOf } from '../kit/editors/places';
import { turnsOf } from '../kit/session-store';
import type { Chat } from './list';
import { scopeOfFile, sessionStoreOf } from './places';
import { isTranscript, readSideFiles } from './side-files';

const ROLES: Record<string, Message['role'] | undefined> = {
  'user.message': 'user',
  'assistant.message': 'assistant',
};

/** What Copilot keeps of a chat: its transcript, or else the turns in its database. */
export async function* prompts(source: Source<Chat>): AsyncGenerator<Message> {
  const user = userOf(scopeOfFile(source.location));
  const sideFiles = source.trashed?.ownFiles ?? (await readSideFiles(user)).of(source.sessionId);
  const transcript = sideFiles.find(isTranscript);
  const file = transcript && source.locate(transcript);
  let isSilent = true;
  for await (const event of file ? readRecords(file, '.message"') : []) {
    const [role, text] = [ROLES[textAt(event, 'type') ?? ''], textAt(event, 'data', 'content')];
    if (!role || !text) continue;
    isSilent = false;
    yield { role, text, at: timeAt(event, 'timestamp') };
  }
  if (isSilent) yield* turnsOf(source, sessionStoreOf(user));
}

import fs from 'node:fs/promises';
import path from 'node:path';
import type { Message } from '../../model/message';
import type { Session } from '../../model/result';
import { draftOf, PRIVATE_FILE, removeFile } from '../../system/files';
import { formatDate, oneLine } from '../../system/text';
import { locateOne, type SessionRef } from '../catalog/select';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { headingOf, isSpoken } from '../wording';
import { assertFreeForExport } from './export-place';
import { messagesOf } from './messages';

export interface ExportRequest {
  ref: SessionRef;
  format: 'markdown' | 'json';
  /** It is replaced, once the export is whole. */
  file: string;
}

export async function exportSession(
  context: Context,
  { ref, format, file }: ExportRequest,
  { signal }: Controls,
): Promise<void> {
  const { entry } = await locateOne(context, ref, { orLeftovers: true });
  await assertFreeForExport(context, path.resolve(file));
  const render = format === 'json' ? asJson : asMarkdown;
  const draft = draftOf(file);
  try {
    const text = render(entry.session, messagesOf(context, entry));
    await fs.writeFile(draft, text, { mode: PRIVATE_FILE, signal });
    await fs.rename(draft, file);
  } finally {
    await removeFile(draft);
  }
}

async function* asJson(session: Session, messages: AsyncIterable<Message>): AsyncGenerator<string> {
  const { sessionId, agent, title, cwd, updatedAt } = session;
  yield `{"session": ${JSON.stringify({ sessionId, agent, title, cwd, updatedAt })}, "messages": [`;
  let separator = '\n';
  for await (const { at, ...message } of messages) {
    yield separator + JSON.stringify({ ...message, at: at && new Date(at).toISOString() });
    separator = ',\n';
  }
  yield '\n]}\n';
}

async function* asMarkdown(
  { title, agentName, cwd, sessionId, updatedAt }: Session,
  messages: AsyncIterable<Message>,
): AsyncGenerator<string> {
  const facts = [agentName, cwd, sessionId, `last used ${formatDate(updatedAt)}`];
  yield `# ${title}\n\n${oneLine(facts.filter(Boolean).join(' · '))}\n`;
  for await (const message of messages) {
    const body = isSpoken(message) ? message.text : fenced(message.text);
    yield `\n${isSpoken(message) ? '##' : '###'} ${headingOf(message)}\n\n${body}\n`;
  }
}

/** With a fence that is longer than any in the text. */
function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

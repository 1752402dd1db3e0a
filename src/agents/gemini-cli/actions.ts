import type { TrashedSession } from '../../model/session';
import { listAt, textAt, timeAt } from '../../system/json';
import { shellCommandIn } from '../kit/content-voices';
import type { LoggedPrompt } from '../kit/prompt-log';
import type { GeminiSession } from './list';
import { messagesIn, promptOf, recordsOf, textsOf } from './messages';
import { isInChats, stemOf } from './places';

const SAVED = /^Conversation checkpoint saved with tag: (.+)\.$/;
const EDITING_TOOLS = ['write_file', 'replace'];
/** A prompt is logged as it is typed, and recorded in the transcript once it is sent. */
export const SENDING_MS = 60_000;

/** What a session did that leaves traces with no session id. */
export interface Actions {
  /** Each text that the person sent, and when. */
  prompts: Map<string, number[]>;
  /** The lines of the commands that were run with `!`. */
  commands: Set<string>;
  /** The tags given to `/chat save`. */
  tags: Set<string>;
  editedFiles: boolean;
}

export interface Transcript {
  /** Where the transcript belongs. */
  name: string;
  /** Where it is now. */
  file: string;
}

export function liveTranscripts({ copies }: GeminiSession): Transcript[] {
  return copies.map(({ file }) => ({ name: file, file }));
}

export function trashedTranscripts(session: TrashedSession): Transcript[] {
  return session.ownFiles.flatMap((name) => {
    const file = stemOf(name) && isInChats(name) ? session.locate(name) : undefined;
    return file === undefined ? [] : [{ name, file }];
  });
}

/** Whether it sent this prompt when it was logged, under whichever id. */
export function hasSent({ prompts }: Actions, { message, timestamp }: LoggedPrompt): boolean {
  const times = prompts.get(message.trim()) ?? [];
  return times.some((time) => Math.abs(time - Date.parse(timestamp)) <= SENDING_MS);
}

export async function readActions(sources: readonly Transcript[]): Promise<Actions> {
  const actions: Actions = {
    prompts: new Map(),
    commands: new Set(),
    tags: new Set(),
    editedFiles: false,
  };
  for (const { name, file } of sources) {
    for await (const record of recordsOf(file, name)) {
      for (const message of messagesIn(record)) {
        const tag = message.type === 'info' && SAVED.exec(textAt(message, 'content') ?? '')?.[1];
        if (tag) actions.tags.add(tag);
        actions.editedFiles ||= listAt(message, 'toolCalls').some((call) =>
          EDITING_TOOLS.includes(textAt(call, 'name') ?? ''),
        );
        if (message.type !== 'user') continue;
        const prompt = promptOf(message) ?? '';
        const command = shellCommandIn(prompt) ?? '';
        for (const line of command.split('\n')) if (line.trim()) actions.commands.add(line.trim());
        const time = timeAt(message, 'timestamp') ?? 0;
        for (const text of new Set([prompt, command, ...textsOf(message.content)])) {
          if (text === '') continue;
          const times = actions.prompts.get(text) ?? [];
          times.push(time);
          actions.prompts.set(text, times);
        }
      }
    }
  }
  return actions;
}

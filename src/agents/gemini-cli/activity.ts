import path from 'node:path';
import type { TrashedSession } from '../../core/agent';
import { listAt, textAt, timeAt } from '../../system/json';
import { messagesIn, promptOf, recordsOf, shellCommandIn, textsOf } from './messages';
import { stemOf } from './places';
import type { LoggedPrompt } from './prompt-log';

const SAVED = /^Conversation checkpoint saved with tag: (.+)\.$/;
const EDITING_TOOLS = ['write_file', 'replace'];
/** A prompt is logged as it is typed, and recorded in the transcript once it is sent. */
export const SENDING_MS = 60_000;

/** What a session did that leaves traces with no session id. */
export interface Activity {
  /** Each text that the person sent, and when. */
  prompts: Map<string, number[]>;
  /** The lines of the commands that were run with `!`. */
  commands: Set<string>;
  /** The tags given to `/chat save`. */
  tags: Set<string>;
  editedFiles: boolean;
}

export interface Source {
  /** Where the transcript belongs. */
  name: string;
  /** Where it is now. */
  file: string;
}

export function trashedSources(session: TrashedSession): Source[] {
  return session.parts.flatMap(({ kind, path: name }) => {
    const isTranscript = stemOf(name) && path.basename(path.dirname(name)) === 'chats';
    const file = kind === 'owned' && isTranscript ? session.locate(name) : undefined;
    return file === undefined ? [] : { name, file };
  });
}

/** Whether it sent this prompt when it was logged, under whichever id. */
export function hasSent({ prompts }: Activity, { message, timestamp }: LoggedPrompt): boolean {
  const times = prompts.get(message.trim()) ?? [];
  return times.some((time) => Math.abs(time - Date.parse(timestamp)) <= SENDING_MS);
}

export async function readActivity(sources: readonly Source[]): Promise<Activity> {
  const activity: Activity = {
    prompts: new Map(),
    commands: new Set(),
    tags: new Set(),
    editedFiles: false,
  };
  for (const { name, file } of sources) {
    for await (const record of recordsOf(file, name)) {
      for (const message of messagesIn(record)) {
        const tag = message.type === 'info' && SAVED.exec(textAt(message, 'content') ?? '')?.[1];
        if (tag) activity.tags.add(tag);
        activity.editedFiles ||= listAt(message, 'toolCalls').some((call) =>
          EDITING_TOOLS.includes(textAt(call, 'name') ?? ''),
        );
        if (message.type !== 'user') continue;
        const prompt = promptOf(message) ?? '';
        const command = shellCommandIn(prompt) ?? '';
        for (const line of command.split('\n')) if (line.trim()) activity.commands.add(line.trim());
        const time = timeAt(message, 'timestamp') ?? 0;
        for (const text of new Set([prompt, command, ...textsOf(message.content)])) {
          if (text === '') continue;
          const times = activity.prompts.get(text) ?? [];
          times.push(time);
          activity.prompts.set(text, times);
        }
      }
    }
  }
  return activity;
}

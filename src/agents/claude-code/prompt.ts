import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';

// Context that Claude Code or an editor wraps around, or sends in place of, what the person typed.
const INJECTED =
  /<(ide_[a-z_]+|system-reminder|local-command-[a-z]+|command-message|skill-format|bash-std(?:out|err)|task-notification|(?:session-start|user-prompt-submit)-hook)(?:\s[^>]{0,200})?>[\s\S]*?(?:<\/\1>|$)/g;
const WRAPPERS =
  /<\/?(?:command-name|command-args|bash-input|user-memory-input|(?:teammate-message|agent-message|pasted_content)(?:\s[^>]*)?)(?:>|$)/g;

/** Text without IDE and command tags; `undefined` if nothing else is in it. */
export function withoutTags(text: string | undefined): string | undefined {
  if (text === undefined || !text.includes('<')) return text?.trim() || undefined;
  return text.replace(INJECTED, ' ').replace(WRAPPERS, ' ').trim() || undefined;
}

export interface Prompt {
  text: string;
  /** A slash command with no arguments, which says little about a session. */
  bareCommand: boolean;
}

/** What the person typed, if this record is a prompt. */
export function promptOf(record: JsonObject): Prompt | undefined {
  if (record.type !== 'user' || record.isMeta === true || record.isCompactSummary === true)
    return undefined;
  const content = valueAt(record, 'message', 'content');
  const blocks = listAt(record, 'message', 'content').filter(
    (block) => textAt(block, 'type') === 'text',
  );
  const raw =
    typeof content === 'string'
      ? content
      : blocks.map((block) => textAt(block, 'text') ?? '').join(' ');
  const text = withoutTags(raw);
  if (text === undefined || text.startsWith('[Request interrupted')) return undefined;
  return { text, bareCommand: raw.includes('<command-name>') && !/\s/.test(text) };
}

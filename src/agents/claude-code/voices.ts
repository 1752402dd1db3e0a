import type { Message } from '../../model/message';
import { withoutTerminalCodes } from '../kit/messages';

// Claude Code stores commands, their output and injected context in the person's role, inside tags.

const CONTEXT = String.raw`ide_[a-z_]+|system-reminder|(?:session-start|user-prompt-submit)-hook`;
const TAGS = String.raw`${CONTEXT}|command-[a-z]+|skill-format|local-command-[a-z]+|bash-[a-z-]+|user-memory-input|task-notification|(?:teammate|agent)-message`;
const LEADING = new RegExp(String.raw`\s*<(${TAGS})(\s[^>]{0,500})?>([\s\S]*?)</\1>\s*`, 'y');
const CLOSING = new RegExp(String.raw`</(${CONTEXT})>$`);
const PASTE_MARK = /<pasted_content id="\w+">\n?|\n?<\/pasted_content id="\w+">/g;
/** No person types into a message that begins with one of these. */
const SENT_BY_MACHINE = /^(?:task-notification|(?:teammate|agent)-message)$/;
const INTERRUPTION = /^\[Request interrupted by user[^\]]*\]$/;
/** What the person types before them. */
const SIGILS: Record<string, string> = { 'bash-input': '!', 'user-memory-input': '#' };

interface Tagged {
  tag: string;
  attributes: string;
  text: string;
}

/**
 * Splits a text into what the person typed and what was added. Tags count only at its two ends, so a
 * prompt that speaks of one stays as it was typed.
 */
export function voicesIn(stored: string): Message[] {
  if (INTERRUPTION.test(stored)) return [{ role: 'note', text: stored }];
  const before: Tagged[] = [];
  let start = (LEADING.lastIndex = 0);
  for (let match; (match = LEADING.exec(stored)); start = LEADING.lastIndex)
    before.push({ tag: match[1] ?? '', attributes: match[2] ?? '', text: match[3] ?? '' });
  const { typed, after } = withoutTrailingContext(stored.slice(start));
  const isSent = before.some(({ tag }) => SENT_BY_MACHINE.test(tag));
  return [
    ...before.flatMap((each) => voiceOf(each, before)),
    { role: isSent ? ('note' as const) : ('user' as const), text: typed.replace(PASTE_MARK, '') },
    ...after.map((text) => ({ role: 'note' as const, text })),
  ].filter(({ text }) => text !== '');
}

function withoutTrailingContext(text: string): { typed: string; after: string[] } {
  const after: string[] = [];
  for (let typed = text; ;) {
    const tag = CLOSING.exec(typed.trimEnd().slice(-40))?.[1];
    const at = tag === undefined ? -1 : typed.lastIndexOf(`\n<${tag}>`);
    if (at < 0) return { typed, after: after.reverse() };
    after.push(
      typed
        .trimEnd()
        .slice(at + `\n<${tag}>`.length, -`</${tag}>`.length)
        .trim(),
    );
    typed = typed.slice(0, at).trimEnd();
  }
}

function voiceOf({ tag, attributes, text }: Tagged, all: readonly Tagged[]): Message | [] {
  if (tag === 'command-name') {
    const args = all.find((each) => each.tag === 'command-args')?.text ?? '';
    return { role: 'user', text: `${text.trim().replace(/^\/?/, '/')} ${args}`.trimEnd() };
  }
  if (['command-args', 'command-message', 'skill-format'].includes(tag)) return [];
  if (SIGILS[tag]) return { role: 'user', text: SIGILS[tag] + text };
  const sender = /(?:teammate_id|from)="([^"]*)"/.exec(attributes)?.[1];
  // A notification's own fields are tags too.
  const plain =
    tag === 'task-notification' ? text.replace(/<([\w-]+)>([\s\S]*?)<\/\1>/g, '$1: $2') : text;
  const said = withoutTerminalCodes(plain).replace(/^\n+/, '').trimEnd();
  return { role: 'note', text: sender === undefined ? said : `From ${sender}: ${said}` };
}

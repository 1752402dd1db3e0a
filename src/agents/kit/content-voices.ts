import type { Message } from '../../model/message';
import { note } from './messages';

// Gemini CLI and its forks store what they add to a conversation in the role of the person or of the model.

/** What it has the model answer to the summary of a compression. */
export const ACKNOWLEDGEMENT = 'Got it. Thanks for the additional context!';
const INTERRUPTED = '[The previous response was interrupted before it completed.]';
const CONTEXT = /^\s*<(session_context|hook_context)>([^]*)<\/\1>\s*$/;
const GENERATED = [
  '<session_context>',
  '<state_snapshot>',
  '<scratchpad>',
  '[System: ',
  'System: Potential loop detected.',
  'System: Please continue.',
  "Here is the user's editor context",
  "Here is a summary of changes in the user's editor context",
  '- **Workspace Directories:**',
  'Background execution update:\n',
];
const REFERENCES = /\n?--- Content from referenced files ---/;
/** What is typed during a turn, when model steering is on. */
const HINT = /^User (?:steering update|hints):\n<user_input>\n([^]*)\n<\/user_input>/;
const SHELL_RUN = /^I ran the following shell command:\n```sh\n([^]*?)\n```/;
const SHELL_OUTPUT = /\n```\n\nThis produced the following result:\n```\n([^]*)\n```$/;

export function replyIn(texts: readonly string[]): Message {
  const text = texts.join('').trim();
  return text === ACKNOWLEDGEMENT || text === INTERRUPTED
    ? note(text)
    : { role: 'assistant', text };
}

/** The texts that were sent as the person's. `typed` is recorded only where it differs from them. */
export function voicesIn(texts: readonly string[], typed?: string): Message[] {
  const context = texts.flatMap((text) => CONTEXT.exec(text)?.[2]?.trim() ?? []);
  const sent = joined(texts.filter((text) => !CONTEXT.test(text)));
  const end = REFERENCES.exec(sent)?.index ?? sent.length;
  return [
    ...promptIn(sent.slice(0, end), typed),
    ...[sent.slice(end).trim(), ...context].map(note),
  ].filter(({ text }) => text !== '');
}

function promptIn(sent: string, typed: string | undefined): Message[] {
  // When it goes on by itself, it records the last prompt as `typed` again.
  const goesOn = typed !== undefined && sent === 'Please continue.';
  if (goesOn || GENERATED.some((start) => sent.trimStart().startsWith(start))) return [note(sent)];
  const command = shellCommandIn(sent);
  if (command !== undefined) {
    const output = SHELL_OUTPUT.exec(sent)?.[1]?.replace(/\\([\\`])/g, '$1');
    return [{ role: 'user', text: `!${command}` }, note(output ?? '')];
  }
  const prompt: Message = { role: 'user', text: typed ?? HINT.exec(sent)?.[1] ?? sent };
  // As when a custom command was expanded.
  return typed === undefined || typed.trim() === sent.trim() ? [prompt] : [prompt, note(sent)];
}

/** The command that the person ran with `!`, if this prompt reports one. */
export function shellCommandIn(prompt: string): string | undefined {
  return SHELL_RUN.exec(prompt)?.[1]?.replace(/\\([\\`])/g, '$1');
}

/** Each part begins a line. */
export function joined(texts: readonly string[]): string {
  const needsBreak = (index: number): boolean =>
    index > 0 && !texts[index - 1]?.endsWith('\n') && !texts[index]?.startsWith('\n');
  return texts.map((text, index) => (needsBreak(index) ? `\n${text}` : text)).join('');
}

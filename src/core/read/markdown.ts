import MarkdownIt from 'markdown-it';
import type { Message } from '../../model/message';
import { countOf } from '../../system/text';
import { factsLineOf, fullHeadingOf, isSpoken } from '../wording';
import type { Renderer } from './formats';

// With HTML, as most viewers have it.
const parser = new MarkdownIt({ html: true });
parser.core.ruler.enableOnly(['normalize', 'block']);

export const asMarkdown: Renderer = async function* (session, messages) {
  yield `# ${literal(session.title)}\n\n${literal(factsLineOf(session))}\n`;
  for await (const message of messages) {
    const level = isSpoken(message) && message.subagent === undefined ? '##' : '###';
    yield `\n${level} ${literal(fullHeadingOf(message))}\n\n${bodyOf(message)}\n`;
    if (message.images)
      yield `\n_Left out: ${countOf(message.images.length, 'image')}, which a JSON export has._\n`;
  }
};

/** Only the agent writes Markdown. A prompt is kept as it was typed. */
function bodyOf({ role, text }: Message): string {
  return role === 'assistant' ? closed(text) : fenced(text);
}

/** A reply that was cut off inside a code block or a comment must not swallow the turns after it. */
function closed(text: string): string {
  if (!/```|~~~|</.test(text)) return text;
  const last = parser.parse(`${text}\n\nnext`, {}).at(-1);
  if (last?.type === 'paragraph_close') return text;
  return last?.type === 'fence' ? `${text}\n${last.markup}` : fenced(text);
}

/** An underscore inside a word is no emphasis, so most paths and ids keep their look. */
function literal(line: string): string {
  return line.replace(
    /[*`<[]|\\(?![\p{L}\p{N}])|(?<![\p{L}\p{N}])_+|_+(?![\p{L}\p{N}])/gu,
    (marks) => marks.replace(/./g, '\\$&'),
  );
}

/** With a fence that is longer than any in the text. */
function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

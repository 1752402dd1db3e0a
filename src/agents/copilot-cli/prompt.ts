import { textAt, valueAt } from '../../system/json';

const PASTE = /<pasted_content file="[^"]*?([^"\\/]+)"[^<>]*\/>/g;

/** Whether a `user.message` comes from a skill, another agent or autopilot. */
export function isInjected(data: unknown): boolean {
  return (
    (textAt(data, 'source') ?? 'user') !== 'user' ||
    valueAt(data, 'isAutopilotContinuation') === true
  );
}

/** The text of a `user.message` as it was typed. */
export function typedText(data: unknown): string {
  const text = withPasteMarks(textAt(data, 'content') ?? '');
  const isReview = textAt(data, 'transformedContent')?.includes('via the /review command');
  return isReview ? text.replace(/^Review: /, '/review ') : text;
}

/** A long paste is kept in a file, and a tag with its path takes its place. */
export function withPasteMarks(text: string): string {
  return text.replace(PASTE, '[$1]');
}

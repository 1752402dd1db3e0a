import { shorten } from '../system/text';
import { textOf, type ToolContext, type ToolReply } from './definition';

/** A result is to put at most 20,000 characters before a model. The rest is for a client's wrapping. */
export const ROOM = 19_000;

const MOST_WARNINGS = 5;
const LONGEST_WARNING = 300;

export function fits(reply: ToolReply, { room }: ToolContext): boolean {
  return textOf(reply).length <= room;
}

/** The reply with as many items as fit, up to `most`. One is always given. */
export function fullest(
  most: number,
  context: ToolContext,
  replyWith: (count: number) => ToolReply,
): ToolReply {
  let count = most;
  while (count > 1 && !fits(replyWith(count), context)) count--;
  return replyWith(count);
}

export function briefWarnings(warnings: readonly string[]): string[] {
  const more = warnings.length - MOST_WARNINGS;
  return [
    ...warnings.slice(0, MOST_WARNINGS).map((warning) => shorten(warning, LONGEST_WARNING)),
    ...(more > 0 ? [`And ${more} more, which \`session-registry doctor\` lists.`] : []),
  ];
}

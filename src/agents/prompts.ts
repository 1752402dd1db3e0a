import { sha256 } from '../system/files';

/** What a listing remembers of a title. The core shortens it further. */
export const LONGEST_TITLE = 400;

/**
 * For prompt histories that carry no session id. Of the prompts that a purged session typed, `own`
 * holds the digests (for a `#field` selector) of those that no surviving session typed too.
 */
export function attributePrompts(
  typed: Iterable<string>,
  typedByOthers: ReadonlySet<string>,
): { own: string[]; shared: boolean } {
  const prompts = [...new Set(typed)];
  const own = prompts.filter((prompt) => !typedByOthers.has(prompt));
  return { own: own.map(sha256), shared: own.length < prompts.length };
}

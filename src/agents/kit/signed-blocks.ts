import type { JsonKeys, Unsealing } from '../../model/agent';
import { listAt, valueAt, type JsonObject } from '../../system/json';

/** What stands where a redaction has taken a model's signed reasoning out. */
export const REASONING_REMOVED = '[Reasoning removed]';

/** Drops those of these members that an object has. */
export function dropping(
  object: unknown,
  names: readonly string[],
  at: JsonKeys = [],
): Unsealing[] {
  const drop = names.filter((name) => valueAt(object, name) !== undefined);
  return drop.length > 0 ? [{ at, drop }] : [];
}

/** For a block as Anthropic's API has it. A text takes its place, since a message must not be empty. */
export function unsealThinking({ type }: JsonObject): Unsealing[] {
  return type === 'thinking' ? [{ replacement: { type: 'text', text: REASONING_REMOVED } }] : [];
}

/**
 * If `keys` lead into a message's block of reasoning: the blocks that came with it, by their index. OpenAI
 * knows those by their ids, and refuses them without that reasoning.
 */
export function blocksAfterReasoning(
  message: JsonObject,
  [field, index]: JsonKeys,
  type: string,
): [number, unknown][] {
  const blocks = listAt(message, 'content');
  if (field !== 'content' || typeof index !== 'number' || valueAt(blocks[index], 'type') !== type)
    return [];
  return [...blocks.entries()]
    .slice(index + 1)
    .filter(([, block]) => valueAt(block, 'type') !== type);
}

import type { Unsealing } from '../../model/agent';
import type { JsonObject } from '../../system/json';

/** What stands where a redaction has taken a model's signed reasoning out. */
export const REASONING_REMOVED = '[Reasoning removed]';

/** Drops those of these members that a block has. */
export function dropping(block: JsonObject, ...names: string[]): Unsealing | undefined {
  const drop = names.filter((name) => block[name] !== undefined && block[name] !== null);
  return drop.length > 0 ? { drop } : undefined;
}

/** For a block as Anthropic's API has it. A text takes its place, since a message must not be empty. */
export function unsealThinking({ type }: JsonObject): Unsealing | undefined {
  return type === 'thinking'
    ? { replacement: { type: 'text', text: REASONING_REMOVED } }
    : undefined;
}

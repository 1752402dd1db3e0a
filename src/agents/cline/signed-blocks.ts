import type { Unsealing } from '../../model/agent';
import type { JsonObject } from '../../system/json';
import { unsealThinking } from '../kit/signed-blocks';

export function unseal(object: JsonObject): Unsealing[] | 'leave' {
  // OpenAI and OpenRouter tie reasoning to the calls after it, and Gemini signs a call itself.
  const isTied = ['call_id', 'details'].some((name) => object[name] !== undefined);
  if (object.type === 'thinking') return isTied ? 'leave' : unsealThinking(object);
  return object.type === 'tool_use' && object.signature !== undefined ? 'leave' : [];
}

import type { Unsealing } from '../../model/agent';
import type { JsonObject } from '../../system/json';
import { unsealThinking } from '../kit/signed-blocks';

export function unseal(object: JsonObject): Unsealing[] | 'leave' {
  // OpenAI and OpenRouter tie reasoning to the calls after it, and Gemini signs a call itself.
  if (object.type === 'thinking' && (object.call_id ?? object.details)) return 'leave';
  if (!object.signature) return [];
  return object.type === 'tool_use' ? 'leave' : unsealThinking(object);
}

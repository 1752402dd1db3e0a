import type { JsonKeys, Unsealing } from '../../model/agent';
import { textAt, type JsonObject } from '../../system/json';
import { blocksAfterReasoning, dropping, unsealThinking } from '../kit/signed-blocks';

export function unseal(object: JsonObject, keys: JsonKeys): Unsealing[] | 'leave' {
  if (object.type === 'thinking') return unsealThinking(object);
  const later = blocksAfterReasoning(object, keys, 'thinking');
  // OpenAI's id of a call is a part of Pi's own, which must not change.
  if (later.some(([, block]) => textAt(block, 'id')?.includes('|'))) return 'leave';
  return [
    ...dropping(object, ['thoughtSignature']),
    ...later.flatMap(([index, block]) => dropping(block, ['textSignature'], ['content', index])),
  ];
}

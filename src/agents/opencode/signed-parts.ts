import type { JsonKeys, Unsealing } from '../../model/agent';
import type { JsonObject } from '../../system/json';
import { blocksAfterReasoning, dropping } from '../kit/signed-blocks';

/** Reasoning without its provider's data is not sent again as reasoning. 1.x has it in `metadata`. */
export function unseal(object: JsonObject, keys: JsonKeys): Unsealing[] {
  if (object.type === 'reasoning')
    return dropping(object, ['metadata', 'providerMetadata', 'native']);
  return blocksAfterReasoning(object, keys, 'reasoning').flatMap(([index, block]) =>
    dropping(block, ['native'], ['content', index]),
  );
}

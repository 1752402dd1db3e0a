import type { Unsealing } from '../../model/agent';
import { isObject, type JsonObject } from '../../system/json';
import { dropping } from '../kit/signed-blocks';

/**
 * Reasoning without its provider's data is not sent again as reasoning. Each release has another name
 * for that data, such as `metadata` or `native`.
 */
export function unseal(part: JsonObject): Unsealing | undefined {
  if (part.type !== 'reasoning') return undefined;
  return dropping(
    part,
    ...Object.keys(part).filter((name) => name !== 'time' && isObject(part[name])),
  );
}

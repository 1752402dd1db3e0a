import { once } from '../../system/collections';
import { maskedAround, secretsInEach } from '../../system/masking';
import { candidatesIn } from '../../system/secrets/candidates';
import type { Secret } from '../../system/secrets/secret';
import type { Span } from '../../system/text-search';
import type { Entry } from '../catalog/entry';
import type { Context } from '../context';
import { siftMessages } from './messages';

/** A larger transcript is not read through for every page and every hit. */
const LARGEST_SCANNED = 50e6;
/** Of what a snippet shows around its match. */
const NEAR = 120;
/** A word that mixes letters with digits or symbols, or a long one with no capitals. Most text has none. */
const MAY_BE_SECRET =
  /(?=[^\s"'`]{8})[^\s"'`]{0,64}?(?:\p{L}\d|\d\p{L}|[\p{L}\d][!@#%^&*]+[\p{L}\d]|[\p{Ll}-]{16})/u;

export type Masker = <T extends Span & { text: string }>(part: T) => Promise<T>;

/** Builds a function that masks a part of a session's message, also of a password that only another message names as one. */
export function maskerFor(context: Context, entry: Entry): Masker {
  const secrets = once(async (): Promise<Secret[]> => {
    let candidates = '';
    for await (const { text } of siftMessages(
      context,
      entry,
      (bytes) => candidatesIn(bytes) !== '',
    ))
      candidates += candidatesIn(Buffer.from(text));
    const [found = []] = await secretsInEach([candidates]);
    return found.filter(({ beside }) => !beside);
  });
  return async (part) => {
    const shown = part.text.slice(Math.max(0, part.start - NEAR), part.end + NEAR);
    const isWorthIt = entry.session.bytes <= LARGEST_SCANNED && MAY_BE_SECRET.test(shown);
    return maskedAround(part, isWorthIt ? await secrets().catch(() => []) : []);
  };
}

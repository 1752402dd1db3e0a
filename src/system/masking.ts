import { unique } from './collections';
import { isObject, type JsonObject } from './json';
import { candidatesIn } from './secrets/candidates';
import { looksRandom } from './secrets/looks';
import { BLOT, BLOTS, type Secret } from './secrets/secret';
import type { Span } from './text-search';

/** Wide enough to hold a whole private key, which is only recognised whole. */
const MASK_WINDOW = 16_384;

/** Most titles have nothing of the kind, and cost no more than this test. */
const MAY_HOLD_SECRET = /\S{16}|pass|pw|secret|key|token|:\S+@|curl | -[pa]|ied /i;
/** A long word with digits and both cases, at the end of a title or before an ellipsis. */
const CUT_KEY = /(?=[\w+=-]*\d)(?=[\w+=-]*[a-z])(?=[\w+=-]*[A-Z])[\w+=-]{16,}(?=…|\.\.\.|$)/g;
/** Any long word with a digit or an address in it, where a title has been cut. */
const CUT_WORD = /(?=[!-~•]*(?:\d|:\/\/|=))[!-~•]{16,}(?=(?:…|\.\.\.)$)/;

/** For texts from `candidatesIn`. It loads the rules only if it must. */
export async function secretsInEach(candidates: readonly string[]): Promise<Secret[][]> {
  return candidates.some(Boolean)
    ? (await import('./secrets/rules')).secretsInEach(candidates)
    : [];
}

const candidatesInText = (text: string): string => candidatesIn(Buffer.from(text));

/** The text with each secret overwritten, at the same length so that positions in it still hold. */
function blotOut(text: string, secrets: readonly Secret[] = []): string {
  const blot = (found: string): string => BLOT.repeat(found.length);
  let blotted = text;
  for (const { value } of secrets.toSorted((one, other) => other.value.length - one.value.length)) {
    for (const line of value
      .split('\n')
      .filter((each) => each.trim() !== '' && !each.startsWith('-----'))) {
      // As it stands in the text, where a slash may be escaped.
      const spelled = (sign: string): string =>
        `(?:\\\\*\\${sign}|\\\\+u${sign.charCodeAt(0).toString(16).padStart(4, '0')})`;
      blotted = blotted.replace(new RegExp(line.trim().replace(/\W/g, spelled), 'gi'), blot);
    }
  }
  // A private key that is cut short is not recognised.
  return blotted.replace(
    /(?<=BEGIN[A-Z ]{0,12}PRIVATE KEY[A-Z ]{0,6}-----)[^]*?(?=-----END|$)/g,
    blot,
  );
}

/** Masks a span of a text and what is near it. Cut only afterwards: half a key is not recognised. */
export async function maskedAround<T extends Span & { text: string }>(
  part: T,
  known: readonly Secret[],
): Promise<T> {
  const from = Math.max(0, part.start - MASK_WINDOW);
  const near = part.text.slice(from, part.end + MASK_WINDOW);
  const [found = []] = await secretsInEach([candidatesInText(near)]);
  const secrets = [...found, ...known.filter(({ value }) => near.includes(value))];
  return { ...part, text: blotOut(near, secrets), start: part.start - from, end: part.end - from };
}

/** A title may have been cut inside a key, whose start no rule recognises. */
function blotOutCutKey(title: string): string {
  return title
    .replace(CUT_WORD, BLOT)
    .replace(CUT_KEY, (word) => (looksRandom(word) ? BLOT : word));
}

/** Builds a function that masks the secrets in any of these titles. */
export async function titleMasker(titles: readonly string[]): Promise<(title: string) => string> {
  const suspects = unique(titles.filter((title) => MAY_HOLD_SECRET.test(title)));
  const secrets = await secretsInEach(suspects.map(candidatesInText));
  const masked = new Map(
    suspects.map((title, index) => {
      const blotted = blotOutCutKey(blotOut(title, secrets[index]));
      return [title, blotted === title ? title : blotted.replace(/•+/g, BLOTS)];
    }),
  );
  return (title) => masked.get(title) ?? title;
}

export async function maskTitle(title: string): Promise<string> {
  return (await titleMasker([title]))(title);
}

/** Masks every `title` in a result, in place. */
export async function withMaskedTitles<T>(result: T): Promise<T> {
  const titled: JsonObject[] = [];
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || !value) return;
    if (isObject(value) && typeof value.title === 'string') titled.push(value);
    if (Array.isArray(value)) value.forEach(visit);
    else for (const key in value) visit((value as JsonObject)[key]);
  };
  visit(result);
  const mask = await titleMasker(titled.map(({ title }) => title as string));
  for (const each of titled) each.title = mask(each.title as string);
  return result;
}

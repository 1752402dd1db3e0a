import { unique } from './collections';
import { isObject, type JsonObject } from './json';
import type { Span } from './text-search';

/** No rule recognises anything shorter, and most titles have no word this long. */
const MAY_HOLD_SECRET = /\S{16}|PRIVATE KEY/;

/** Wide enough to hold a whole private key, which is only recognised whole. */
const MASK_WINDOW = 16_384;

/** Masks a span of a text and what is near it. Cut only afterwards: half a key is not recognised. */
export async function maskedAround<T extends Span & { text: string }>(part: T): Promise<T> {
  const { blotOutSecrets } = await import('./secrets');
  const from = Math.max(0, part.start - MASK_WINDOW);
  const text = await blotOutSecrets(part.text.slice(from, part.end + MASK_WINDOW));
  return { ...part, text, start: part.start - from, end: part.end - from };
}

/** Builds a function that masks the secrets in any of these titles. It loads the rules only if it must. */
export async function titleMasker(titles: readonly string[]): Promise<(title: string) => string> {
  const suspect = unique(titles.filter((title) => MAY_HOLD_SECRET.test(title)));
  if (suspect.length === 0) return (title) => title;
  const masked = await (await import('./secrets')).maskTitles(suspect);
  return (title) => masked.get(title) ?? title;
}

export async function maskTitle(title: string): Promise<string> {
  return (await titleMasker([title]))(title);
}

/** Masks every `title` in a result, in place. What is printed may end in an agent's transcript. */
export async function withMaskedTitles<T>(result: T): Promise<T> {
  const titled: JsonObject[] = [];
  const visit = (value: unknown): void => {
    if (isObject(value) && typeof value.title === 'string') titled.push(value);
    if (typeof value === 'object' && value) Object.values(value).forEach(visit);
  };
  visit(result);
  const mask = await titleMasker(titled.map(({ title }) => title as string));
  for (const each of titled) each.title = mask(each.title as string);
  return result;
}

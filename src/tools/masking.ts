import { isObject } from '../system/json';

/** A copy of a reply with the secrets in every `title` masked: a model's reply is a transcript too. */
export async function withMaskedTitles(value: unknown): Promise<unknown> {
  if (Array.isArray(value)) return Promise.all(value.map(withMaskedTitles));
  if (!isObject(value)) return value;
  const masked: Record<string, unknown> = {};
  for (const [name, member] of Object.entries(value)) {
    masked[name] =
      name === 'title' && typeof member === 'string'
        ? await (await import('../system/secrets')).maskTitle(member)
        : await withMaskedTitles(member);
  }
  return masked;
}

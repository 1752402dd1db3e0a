// What a value looks like: made by chance, made of words, or standing in for a secret.

/** What a redaction leaves, at the length of what stood there. */
export function placeholderOf(length: number): string {
  return length < 8 ? 'x'.repeat(length) : 'REDACTED'.padEnd(length, '_');
}

const PLACEHOLDER =
  /x{5}|^x+$|\*{3}|\.{3}|•|…|redacted|example|placeholder|(?<![a-z\d])your(?![a-z]\d)|change[_-]?(?:me|this|it)|replace|insert|dummy|sample|(?:^|[_-])(?:fake|here|todo|my[_-](?:api|secret|token))(?:$|[_-])|12345678|abcdefgh/i;
/** `$NAME`, `${…}`, `$(…)`, `{…}`, `<…>`, `[…]`, `%NAME%` and `%s`. */
const VARIABLE =
  /^(?:\$[A-Z_][A-Z\d_]*$|\$[a-z_]+[A-Za-z_]*$|\$?[<[{(][\w .:$'"-]*[>\]})]*$|%[A-Za-z_]*%?$|%\()|[$#]\{[\w.]{2,}(?:[}:([]|$)|\$\([a-z]{2}|\{\{[\w. ]|\$env:/;
const COMMON =
  /^(?:my|the|some|test|db|user|new|old|top|super)?[_-]?(?:pass(?:word|wd)?|p[a@]ssw[o0]rd|secret|token|api[_-]?key|postgres(?:ql)?|mysql|redis|mongo(?:db)?|admin|root|guest|user(?:name)?|default|localhost|test(?:ing)?|string|required|optional|undefined|hidden|masked|disabled|enabled|true|false|null|none|always|never|prompt|interactive|qwerty|abc|x-oauth-basic)[_-]?(?:1|123|1234|12345|123456)?$/i;

export const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const HEX = /^[0-9a-f]{16,}$/i;

export function isPlaceholder(value: string): boolean {
  return (
    PLACEHOLDER.test(value) || VARIABLE.test(value) || COMMON.test(value) || new Set(value).size < 4
  );
}

function isPronounceable(letters: string): boolean {
  return (
    /[aeiouy]/i.test(letters) && !/[^aeiouy]{5}|[jqvxz][^aeiouy]{2}|[jq][^aeiouy]/i.test(letters)
  );
}

/** Letters and digits that no person or naming scheme would choose. */
export function looksRandom(value: string): boolean {
  if (!/[A-Za-z]/.test(value) || new Set(value).size < 7) return false;
  if (HEX.test(value) || UUID.test(value)) return true;
  if ((value.match(/[A-Za-z]\d+(?=[A-Za-z])/g)?.length ?? 0) >= 3) return true;
  const words =
    value.match(/[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}|(?<![A-Za-z\d])[A-Z]{3,}(?![A-Za-z])/g) ?? [];
  const inWords = words.filter(isPronounceable).join('').length;
  const separated =
    value.match(/(?<![A-Za-z\d])(?:\d+|[A-Za-z]{1,2}\d?)(?![A-Za-z\d])|[^A-Za-z\d]/g) ?? [];
  return inWords + separated.join('').length < 0.65 * value.length;
}

const SHORTEST_SECRET = 8;
/** Below this, a word or a number may stand anywhere by chance. */
const SHORTEST_PLAIN = 16;

/** Why a value must not be overwritten wherever it stands, if it must not. */
export function whyTooWeak(value: string): string | undefined {
  if (value.length < SHORTEST_SECRET) return `it has fewer than ${SHORTEST_SECRET} characters`;
  if (COMMON.test(value) || new Set(value).size < 5 || /^REDACTED_*$/.test(value))
    return 'it is too common to be a secret';
  const isPlain = /^(?:[A-Z]?[a-z]+(?:[ _-][A-Z]?[a-z]+)*|[A-Z_]+|[\d.:-]+)$/.test(value);
  return isPlain && value.length < SHORTEST_PLAIN
    ? `a plain word or number of fewer than ${SHORTEST_PLAIN} characters may stand anywhere`
    : undefined;
}

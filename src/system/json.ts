export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Parses JSON that may be damaged, or follow a BOM or the NUL run that a crash leaves. */
export function parseJson(text: string): unknown {
  let start = 0;
  while (text.charCodeAt(start) === 0 || text.charCodeAt(start) === 0xfeff) start++;
  try {
    return JSON.parse(start === 0 ? text : text.slice(start));
  } catch {
    return undefined;
  }
}

export function parseObject(text: string): JsonObject | undefined {
  const value = parseJson(text);
  return isObject(value) ? value : undefined;
}

export function valueAt(value: unknown, ...keys: readonly string[]): unknown {
  let current = value;
  for (const key of keys) {
    if (!isObject(current) || !Object.hasOwn(current, key)) return undefined;
    current = current[key];
  }
  return current;
}

/** The string at these keys, unless it is missing or empty. */
export function textAt(value: unknown, ...keys: readonly string[]): string | undefined {
  const found = valueAt(value, ...keys);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

export function listAt(value: unknown, ...keys: readonly string[]): unknown[] {
  const found = valueAt(value, ...keys);
  return Array.isArray(found) ? found : [];
}

export function objectAt(value: unknown, ...keys: readonly string[]): JsonObject {
  const found = valueAt(value, ...keys);
  return isObject(found) ? found : {};
}

const LATEST_TIME = Date.UTC(9999, 0);

/** Milliseconds since 1970 from a number or a date string at these keys. */
export function timeAt(value: unknown, ...keys: readonly string[]): number | undefined {
  const found = valueAt(value, ...keys);
  const time = typeof found === 'string' ? Date.parse(found) : found;
  return typeof time === 'number' && time >= 0 && time < LATEST_TIME ? time : undefined;
}

const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', '"': '"', '/': '/' };

/** Undoes the ASCII escapes of JSON at any depth, for text that is only scanned, never parsed. */
export function withoutEscapes(text: string): string {
  return text.replace(
    /\\{1,8}(?:([nrt"/])|u00([0-7][0-9a-fA-F]))/g,
    (_all, short: string | undefined, code: string) =>
      ESCAPED[short ?? ''] ?? String.fromCharCode(Number.parseInt(code, 16)),
  );
}

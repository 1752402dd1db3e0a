// One spelling for text in any escaping, so that a value is found however it was stored. It serves
// only to compare: `\n` becomes `n`, in the value and in the text alike.

const [BACKSLASH, PERCENT, AMPERSAND] = [0x5c, 0x25, 0x26];
const LONGEST_ESCAPE = 24;
const UNICODE = /^u(d[89ab][\da-f]{2})\\+u([\da-f]{4})|^u([\da-f]{4})/i;
const ENCODED = /^%(?:25)*([\da-f]{2})/i;
const ENTITY = /^&(?:amp;)*(amp|quot|apos|lt|gt|#\d{2,3}|#x[\da-f]{2});/i;
const ENTITIES: Record<string, string> = { amp: '&', quot: '"', apos: "'", lt: '<', gt: '>' };

/** A real tab or line break becomes the letter of its escape. */
const FOLDED = new Uint8Array(256).map(
  (_, byte) => ({ 9: 0x74, 10: 0x6e, 13: 0x72 })[byte] ?? byte,
);
const IS_SPECIAL = new Uint8Array(256);
for (const byte of [0, BACKSLASH, PERCENT, AMPERSAND]) IS_SPECIAL[byte] = 1;

type Escape = { length: number; bytes: Uint8Array } | undefined;

function unicodeAt(raw: Buffer, at: number): Escape {
  const found = raw[at] === 0x75 && UNICODE.exec(raw.toString('latin1', at, at + LONGEST_ESCAPE));
  if (!found) return undefined;
  const units = found.slice(1).flatMap((digits) => (digits ? Number.parseInt(digits, 16) : []));
  return { length: found[0].length, bytes: Buffer.from(String.fromCharCode(...units)) };
}

/** As in an address, or in HTML. */
function encodedAt(raw: Buffer, at: number): Escape {
  const text = raw.toString('latin1', at, at + LONGEST_ESCAPE);
  const [all, name] = (raw[at] === PERCENT ? ENCODED : ENTITY).exec(text) ?? [];
  if (all === undefined || name === undefined) return undefined;
  const code =
    raw[at] === PERCENT
      ? Number.parseInt(name, 16)
      : (ENTITIES[name.toLowerCase()]?.charCodeAt(0) ?? Number(name.replace('#', '0')));
  return { length: all.length, bytes: Uint8Array.of(code) };
}

/**
 * Writes `raw` to `plain` without its escapes, and without the zeros of UTF-16. Returns the length,
 * which is never more. `onByte` learns which raw bytes each plain one came from.
 */
export function unescapeInto(
  plain: Buffer,
  raw: Buffer,
  onByte?: (plainAt: number, start: number, end: number) => void,
): number {
  let length = 0;
  for (let at = 0; at < raw.length;) {
    const [start, byte] = [at, raw[at] as number];
    if (IS_SPECIAL[byte] === 0) {
      onByte?.(length, start, at + 1);
      plain[length++] = FOLDED[byte] as number;
      at++;
      continue;
    }
    while (raw[at] === BACKSLASH) at++;
    const next = raw[at];
    if (next === undefined) break;
    const escape = next === PERCENT || next === AMPERSAND ? encodedAt(raw, at) : unicodeAt(raw, at);
    at += escape?.length ?? 1;
    for (const each of escape?.bytes ?? [next]) {
      if (each === 0 || each === BACKSLASH) continue;
      onByte?.(length, start, at);
      plain[length++] = FOLDED[each] as number;
    }
  }
  return length;
}

export function unescaped(text: string): Buffer {
  const raw = Buffer.from(text);
  const plain = Buffer.alloc(raw.length);
  return plain.subarray(0, unescapeInto(plain, raw));
}

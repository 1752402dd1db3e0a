import { unique } from './collections';

const LONGEST_PATTERN = 48;
const SLICE = 64 * 1024;
/** More than the longest spelling of a pattern. */
const OVERLAP = LONGEST_PATTERN * 26;
const ZERO = 0x30;
const LETTER_U = 0x75;
const TURKISH_I_LEAD = 0xc4;
const SHORT_ESCAPES: Record<string, string> = {
  '"': '"',
  '/': '/',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\b': 'b',
  '\f': 'f',
};

export interface Span {
  start: number;
  end: number;
}

/** Literal, case-insensitive search in any script, composed or not. */
export class TextSearch {
  private readonly inText: RegExp;
  private readonly inBytes: RegExp;
  /** Its ASCII words, longest first, which are several times faster to look for than every spelling. */
  private readonly words: { plain: RegExp; disguised: RegExp }[];

  constructor(query: string) {
    const forms = unique([query, query.normalize('NFC'), query.normalize('NFD')]);
    const patterns = forms.map((form) => Array.from(form, anyCase).join(''));
    this.inText = new RegExp(patterns.join('|'), 'giu');
    this.inBytes = spelled(forms);
    this.words = (query.match(/[\w-]{3,48}/g) ?? [])
      .filter((word) => forms.every((form) => form.includes(word)))
      .sort((one, other) => other.length - one.length)
      .map((word) => ({ plain: new RegExp(word, 'i'), disguised: spelled([word]) }));
  }

  *spansIn(text: string): Generator<Span> {
    for (const { index, 0: match } of text.matchAll(this.inText))
      yield { start: index, end: index + match.length };
  }

  /** Whether stored bytes may hold it: as UTF-8, or JSON-escaped any number of times. */
  mayBeIn(bytes: Buffer): boolean {
    if (this.words.length === 0) return holds(bytes, this.inBytes);
    return this.words.every(
      ({ plain, disguised }) => holds(bytes, plain) || (mayDisguiseAscii(bytes) && holds(bytes, disguised)),
    );
  }
}

// What Unicode's simple case folding, or the case mappings, leave apart.
const SAME_LETTER = ['iIİı', 'σςΣ', 'ßẞ', 'µμΜ'];

function casesOf(character: string): string[] {
  const family = Array.from(SAME_LETTER.find((letters) => letters.includes(character)) ?? '');
  const cases = [character, character.toLowerCase(), character.toUpperCase(), ...family];
  return unique(cases).filter((each) => Array.from(each).length === 1);
}

function anyCase(character: string): string {
  const points = casesOf(character).map((each) => `\\u{${each.codePointAt(0)?.toString(16)}}`);
  return `[${points.join('')}]`;
}

function hex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, '0');
}

/** Every way in which a character can stand in a file that is read as Latin-1. */
function spellings(character: string): string {
  const ways = casesOf(character).flatMap((each) => [
    [...Buffer.from(each)].map((byte) => `\\x${hex(byte, 2)}`).join(''),
    each
      .split('')
      .map((unit) => `\\\\{1,8}u${hex(unit.charCodeAt(0), 4)}`)
      .join(''),
  ]);
  if (character === '\\') ways.push('\\\\{2,8}');
  if (character in SHORT_ESCAPES) ways.push(`\\\\{1,8}${SHORT_ESCAPES[character]}`);
  return `(?:${ways.join('|')})`;
}

function spelled(forms: readonly string[]): RegExp {
  const patterns = forms.map((form) => Array.from(form).slice(0, LONGEST_PATTERN).map(spellings).join(''));
  return new RegExp(patterns.join('|'), 'i');
}

/** In slices, because V8 is several times slower to make a string that is too large for its young heap. */
function holds(bytes: Buffer, pattern: RegExp): boolean {
  for (let start = 0; start < bytes.length; start += SLICE) {
    if (pattern.test(bytes.toString('latin1', start, start + SLICE + OVERLAP))) return true;
  }
  return false;
}

/** Whether a plain word can stand here in another form: as escapes, or with the Turkish i. */
function mayDisguiseAscii(bytes: Buffer): boolean {
  // From the zero of `\u00` and `\u013`, which is rarer than the backslash and the u.
  for (let at = bytes.indexOf(ZERO); at >= 0; at = bytes.indexOf(ZERO, at + 1)) {
    if (bytes[at - 1] === LETTER_U && /^0(?:0[2-7]|13)/.test(bytes.toString('latin1', at, at + 3))) return true;
  }
  return bytes.includes(TURKISH_I_LEAD);
}

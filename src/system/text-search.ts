import { unique } from './collections';

const SHORTEST_ANCHOR = 3;
const LONGEST_PATTERN = 48;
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
  private readonly inBytes: RegExp[];

  constructor(query: string) {
    const forms = unique([query, query.normalize('NFC'), query.normalize('NFD')]);
    const patterns = forms.map((form) => Array.from(form, anyCase).join(''));
    this.inText = new RegExp(patterns.join('|'), 'giu');
    this.inBytes = bytePatterns(forms);
  }

  *spansIn(text: string): Generator<Span> {
    for (const { index, 0: match } of text.matchAll(this.inText))
      yield { start: index, end: index + match.length };
  }

  /** Whether stored bytes may hold it: as UTF-8, or JSON-escaped any number of times. */
  mayBeIn(bytes: Buffer): boolean {
    const text = bytes.toString('latin1');
    return this.inBytes.some((pattern) => pattern.test(text));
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

/** A plain run of the query is several times faster to look for than all the spellings of all of it. */
function bytePatterns(forms: readonly string[]): RegExp[] {
  // `i` is left out for the sake of Turkish, which has it outside ASCII too.
  const [anchor = ''] = (forms[0]?.match(/[a-hj-z0-9_ -]+/gi) ?? [])
    .filter((run) => forms.every((form) => form.includes(run)))
    .sort((one, other) => other.length - one.length);
  if (anchor.length >= SHORTEST_ANCHOR) {
    const codes = unique(Array.from(anchor).flatMap(casesOf)).map((each) =>
      hex(each.charCodeAt(0), 2),
    );
    return [new RegExp(anchor, 'i'), new RegExp(`\\\\u00(?:${codes.join('|')})`, 'i')];
  }
  const spelled = forms.map((form) =>
    Array.from(form).slice(0, LONGEST_PATTERN).map(spellings).join(''),
  );
  return [new RegExp(spelled.join('|'), 'i')];
}

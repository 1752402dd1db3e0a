import { BytePatterns, type BytePattern } from './byte-patterns';
import { unique, uniqueBy } from './collections';

/** What the case mappings leave apart. */
const SAME_LETTER = ['iIİı', 'σςΣ', 'ßẞ', 'µμΜ'];
/** Where stores differ in their escapes, or the cases of a letter differ in their length. */
const UNSTEADY = /[^\w .,\-\u0080-\u{10ffff}]|[İıßẞ\u2028\u2029]/u;
const TURKISH_I_LEAD = 0xc4;
const MOST_RUNS = 3;
const LONGEST_PATTERN = 64;

export interface Span {
  start: number;
  end: number;
}

/** Literal, case-insensitive search in any script, composed or not. */
export class TextSearch {
  readonly inText: RegExp;
  /** For each run of the query, its spellings in all forms. */
  private readonly inBytes: BytePatterns[];
  private readonly hasI: boolean;

  constructor(query: string) {
    const forms = unique([query, query.normalize('NFC'), query.normalize('NFD')]);
    const patterns = forms.map((form) => Array.from(form, anyCase).join(''));
    this.inText = new RegExp(patterns.join('|'), 'giu');
    const runs = forms.map(runsOf);
    this.inBytes = Array.from(
      { length: Math.min(...runs.map(({ length }) => length)) },
      (_, index) => {
        const spellings = runs.flatMap((own) => spellingsOf(own[index] as string));
        return new BytePatterns(uniqueBy(spellings, (pattern) => JSON.stringify(pattern)));
      },
    );
    this.hasI = /i/i.test(query);
  }

  *spansIn(text: string): Generator<Span> {
    for (const { index, 0: match } of text.matchAll(this.inText))
      yield { start: index, end: index + match.length };
  }

  /** Whether stored bytes may hold it: as UTF-8, or JSON-escaped once or twice. */
  mayBeIn(bytes: Buffer): boolean {
    return this.inBytes.every((run) => run.isIn(bytes)) || (this.hasI && hasTurkishI(bytes));
  }
}

function hasTurkishI(bytes: Buffer): boolean {
  return bytes.includes(TURKISH_I_LEAD) && (bytes.includes('İ') || bytes.includes('ı'));
}

function casesOf(character: string): string[] {
  const family = Array.from(SAME_LETTER.find((letters) => letters.includes(character)) ?? '');
  const cases = [character, character.toLowerCase(), character.toUpperCase(), ...family];
  return unique(cases).filter((each) => Array.from(each).length === 1);
}

function anyCase(character: string): string {
  const points = casesOf(character).map((each) => `\\u{${each.codePointAt(0)?.toString(16)}}`);
  return `[${points.join('')}]`;
}

/** The longest stretches of a text that every store writes in one piece. */
function runsOf(text: string): string[] {
  return text
    .split(UNSTEADY)
    .map((run) => run.trim())
    .filter((run) => Buffer.byteLength(run) >= 2)
    .sort((one, other) => other.length - one.length)
    .slice(0, MOST_RUNS);
}

function escaped(character: string, backslashes: string): string[] {
  const digits = character
    .split('')
    .map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
  const join = (units: string[]): string => units.map((unit) => `${backslashes}u${unit}`).join('');
  return [join(digits), join(digits.map((unit) => unit.toUpperCase()))];
}

const isAscii = (character: string): boolean => character < '\u0080';

/** The ways to write a character: as it is; escaped once, or twice, unless it is ASCII; always escaped. */
const ENCODINGS: ((character: string) => string[])[] = [
  (character) => [character],
  (character) => (isAscii(character) ? [character] : escaped(character, '\\')),
  (character) => (isAscii(character) ? [character] : escaped(character, '\\\\')),
  (character) => escaped(character, '\\'),
];

function spellingsOf(run: string): BytePattern[] {
  return ENCODINGS.map((encode) =>
    Array.from(run)
      .flatMap((character) => {
        const [own, ...others] = casesOf(character)
          .flatMap(encode)
          .map((text) => Buffer.from(text));
        const alike = others.filter(({ length }) => length === own?.length);
        return Array.from(own ?? [], (byte, index) => [
          byte,
          ...alike.map((other) => other[index] as number),
        ]);
      })
      .slice(0, LONGEST_PATTERN),
  );
}

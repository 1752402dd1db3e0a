import { appPasswordAt } from './values';

// Where a value ends that has no format to say so.

const QUOTED = /(["'`])((?:(?!\1)[^\n]){0,4096})(\1?)/y;
/** A quote is a part of it only between other characters. */
const BARE = /(?:[^\s"'`]|['`](?=\w)){0,4096}/y;

/** The value that begins here, without its quotes. */
export function valueAt(
  text: string,
  at: number,
): { start: number; written: string; isQuoted: boolean } {
  QUOTED.lastIndex = BARE.lastIndex = at;
  const [, quote, inner = '', closed] = QUOTED.exec(text) ?? [];
  if (!quote) {
    const written = appPasswordAt(text, at) ?? BARE.exec(text)?.[0] ?? '';
    return { start: at, written, isQuoted: false };
  }
  const isWhole = closed && (quote === '"' || !inner.includes('"'));
  return { start: at + 1, written: isWhole ? inner : inner.replace(/[\s"].*/, ''), isQuoted: true };
}

/** Without the next item of a list, a closing tag, or the punctuation around it. `lead` is what precedes its name. */
export function trimmed(written: string, lead: string): string {
  const end = /[?&]/.test(lead) ? /[&#].*/ : lead === ';' ? /;.*/ : /[,;&][A-Za-z_]{2,}=.*|<\/.*/;
  const value = written.replace(end, '').replace(/[.,;\\]+$/, '');
  const isOpened = (open: string): boolean => value.includes(open) && lead !== open;
  return value.replace(/[)}\]]+$/, (closing) =>
    isOpened({ ')': '(', '}': '{' }[closing.charAt(0)] ?? '[') ? closing : '',
  );
}

import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

/** Breaks a line between words, keeping its indent. A path stays whole, so that it can be copied. */
export function wrap(line: string, columns: number): string[] {
  if (stringWidth(line) <= columns) return [line];
  const [indent = ''] = /^ */.exec(line) ?? [];
  return wrapAnsi(line, columns - indent.length)
    .split('\n')
    .map((piece) => indent + piece);
}

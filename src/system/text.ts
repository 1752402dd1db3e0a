// Controls, line separators, and the marks that reorder or hide text. Joiners stay: scripts need them.
const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\u200b\ufeff]/gu;
// eslint-disable-next-line no-control-regex -- matching terminal escapes is the point
const TERMINAL_ESCAPE = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]*(?:\u0007|\u001b\\))/g;
/** Most titles are ASCII words with single spaces, and a listing cleans thousands. */
const MAY_NEED_CLEANING = /[^ -~]|^ | $| {2}/;

/** Untrusted text as one line that cannot steer a terminal, reorder its neighbours or fake a line. */
export function oneLine(text: string): string {
  if (!MAY_NEED_CLEANING.test(text)) return text;
  return text.replace(TERMINAL_ESCAPE, '').replace(UNSAFE, ' ').replace(/\s+/g, ' ').trim();
}

/** Untrusted text of several lines that cannot steer a terminal. */
export function forTerminal(text: string): string {
  return text.replace(TERMINAL_ESCAPE, '').replace(/(?![\n\t])\p{Cc}/gu, '');
}

export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function countOf(count: number, noun: string): string {
  // The first use of a locale is slow, and a small number needs none.
  const digits = count < 1000 ? count : count.toLocaleString('en-US');
  return `${digits} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KB', 'MB', 'GB', 'TB'];
  let value = bytes;
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  return `${value.toFixed(unit > 0 && value < 9.95 ? 1 : 0)} ${units[unit]}`;
}

const AGES: readonly [suffix: string, minutes: number][] = [
  ['y', 365 * 24 * 60],
  ['mo', 30 * 24 * 60],
  ['d', 24 * 60],
  ['h', 60],
  ['m', 1],
];

export function formatAge(isoTime: string, now: Date): string {
  const minutes = (now.getTime() - Date.parse(isoTime)) / 60_000;
  const age = AGES.find(([, length]) => minutes >= length);
  return age ? `${Math.floor(minutes / age[1])}${age[0]} ago` : 'just now';
}

/** Local time as `2026-12-25 09:30`. */
export function formatDate(isoTime: string): string {
  const date = new Date(isoTime);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace('T', ' ');
}

/** Whether it needs no quoting in any shell. */
export function isPlainWord(word: string): boolean {
  return /^[\w.:=/-]+$/.test(word);
}

import type { Span } from '../text-search';

// One quick pass over stored bytes for the few places where a secret can stand. It goes by shape, not
// by provider, so a new rule needs no change here. The rules, which are slow, run only on what it gives.

/** The shortest key that is recognised with no name beside it. */
const SHORTEST_KEY = 19;
/** Unbroken base64 of this length is an image or a signature, unless it begins like a key. */
const BLOB = 256;
const LONGEST_KEY = 8192;
const LONGEST_PRIVATE_KEY = 12_000;
const BEFORE = 96;
const AFTER = 48;
const DASH = 0x2d;

const IN_WORD = new Uint8Array(256).map((_, byte) =>
  Number(/[\w+/.=-]/.test(String.fromCharCode(byte))),
);

/** The first letter may be the `n` of an escaped line break. */
const KEY_START = /^(?:[^]{0,40}[_.=-]|.?(?:eyJ|ABSK|EAA[A-Za-z]|A{21}|LS0tLS1CRUdJTi))/;
/** The ids and hashes that transcripts are full of. One that is a secret has a name beside it. */
const NO_KEY =
  /^[nt]?(?:(?:srvtoolu|toolu|msg|req|call|resp|ses|prt|evt|fc|rs)_[A-Za-z\d]+$|sha\d+-[^]+=$|[\da-f]+$|\d{4}-\d\d-\d\dT\d\d$)/;
const PIECE = new RegExp(`[\\w-]{${SHORTEST_KEY},}`, 'g');
const UUID_AT_END = /^(?:[a-z]+-)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;
const MAY_BE_RANDOM = /\d[A-Za-z]|[A-Za-z]\d\d|[a-z][A-Z]{2}[a-z]|(?:[A-Z][a-z]?){4}[a-z]/;

/** As in `key: &str = …`, `key[] = …` or `Key [None]: …`. */
const TYPE = String.raw`[: [][\w&'[\]|?{;} ]{1,24}(?==)| \[[\w*]{1,24}\]`;
/** As in `[]byte("` or `b"`. */
const OPENING = String.raw`[\w.:[\]]{1,12}\(?\\*["']`;
/** The bytes of curly quotes, and of the lines of a table. */
const DRAWN = String.raw`\xe2\x80-\x9f`;
/** Between a name and its value, in any depth of escaping. */
const JOINT = String.raw`(?:${TYPE}|\\*["']\) or)?(?:[\\"'\`\]\s:=<>,*?|${DRAWN}-]|(?<=\\)(?:[nt]|u00[23][27de])|value|string|is ){1,40}(?:${OPENING})?`;
const SUFFIX = String.raw`(?:(?:_[a-z\d]{1,12}){1,2}|-?[a-z]{2,10}\b|\d+| base)?(?: (?:for|of|to|from) [\w. -]{1,30}?(?: is| was|:))?`;
const CUE = new RegExp(
  [
    String.raw`(?:pass|pw|psk|secret)(?:word|wd|phrase|d)?${SUFFIX}${JOINT}(?:[^\s"']{6}|(?<=["'])\S{1,64} \S|(?:[a-z]{4} ){3}[a-z]{4}\b)`,
    String.raw`(?:key|token|auth|credential|bearer|basic|_pat)${SUFFIX}${JOINT}(?=[^\s"']{0,40}\d|[a-z+/]{24})[^\s"']{10}`,
    String.raw`:\\*/\\*/(?:[^\s/@"]*:[^\s@"]{1,200}|[\da-f]{40})@`,
    String.raw`-(?:u|user) ["'\\]*[^\s:]+:`,
    String.raw` -(?:p ?|a )(?<!mkdir -p )[^\s/.-]\S{5}`,
    String.raw`(?:ied by |ied with \w+ by )\\*'`,
    String.raw`@tcp\(`,
    String.raw`:(?:[56]\d{3}|\*):[\w*-]+:[\w.@*-]+:\S{6}`,
    String.raw`securestring (?:-string )?\\*["']\S{6}`,
    String.raw`ndb login (?:-\S+ )?\w{40}`,
    // Keys whose own punctuation may cut them into short words
    String.raw`\dq~[\w~.-]{31}`,
    String.raw`ig=[\w%]{43}`,
    'key(?: block)?-----(?<=private [^]{8,14})',
  ].join('|'),
  'iy',
);

/** How the branches of `CUE` begin. */
const CUE_STARTS =
  'pas|pwd|pw=|pw:|pw |pw"|pw\\|sec|key|tok|aut|cre|bea|bas|_pa|://|:\\/|:\\\\|-u |-us| -p| -a|ied|@tc|:54|:64|:65|:*:|ig=|psk|ndb|7q~|8q~';

/** Of three bytes in the low end of a number. It is the same in either case. */
const hashOf = (bytes: number): number => Math.imul(bytes & 0x1f1f1f, 0x9e3779b1) >>> 18;

const BEGINS_CUE = new Uint8Array(2 ** 14);
for (const start of CUE_STARTS.split('|'))
  BEGINS_CUE[hashOf(Buffer.from(start).readUIntLE(0, 3))] = 1;

/** The next even place at which, or just after which, a cue may begin. It is several times faster than `CUE`. */
function nextCue(view: DataView, from: number): number {
  const [table, last] = [BEGINS_CUE, view.byteLength - 4];
  for (let at = from; at <= last; at += 2) {
    const four = view.getInt32(at, true);
    if (((table[hashOf(four)] as number) | (table[hashOf(four >> 8)] as number)) !== 0) return at;
  }
  return -1;
}

/** Adds the places where a name, an address or a heading announces a secret. */
function addCues(spans: Span[], bytes: Buffer, text: string): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = nextCue(view, 0); at >= 0; at = nextCue(view, at + 2)) {
    for (let start = at; start <= at + 1; start++) {
      CUE.lastIndex = start;
      if (!CUE.test(text)) continue;
      const isPrivateKey = text.endsWith('-----', CUE.lastIndex);
      const rest = isPrivateKey ? text.slice(start, start + LONGEST_PRIVATE_KEY) : '';
      const body = rest.includes('-----END') ? rest.indexOf('-----END') : rest.length;
      spans.push({ start, end: Math.max(CUE.lastIndex, start + body) });
    }
  }
}

/** Adds the long words. It looks first at the last byte that one would need, and so skips most bytes. */
function addWords(spans: Span[], bytes: Buffer, text: string): void {
  const [inWord, step, length] = [IN_WORD, SHORTEST_KEY, bytes.length];
  for (let at = step - 1; at < length; at += step) {
    const before = at - step;
    while (at > before && inWord[bytes[at] as number] === 1) at--;
    if (at > before) continue;
    const start = at + 1;
    for (at += step; at < length && inWord[bytes[at] as number] === 1;) at++;
    const isUuid =
      at - start === 36 &&
      bytes[start + 8] === DASH &&
      bytes[start + 13] === DASH &&
      bytes[start + 23] === DASH;
    if (!isUuid && at - start <= LONGEST_KEY && mayBeKey(text.slice(start, at)))
      spans.push({ start, end: at });
  }
}

function mayBeKey(word: string): boolean {
  if (word.length >= BLOB) return KEY_START.test(word);
  if (NO_KEY.test(word) || !MAY_BE_RANDOM.test(word)) return false;
  return (
    word.match(PIECE)?.some((piece) => !UUID_AT_END.test(piece) && MAY_BE_RANDOM.test(piece)) ??
    false
  );
}

/** Widens a span for the name before a value, and so that it cuts no word. */
function widened(text: string, span: Span): Span {
  const isBreak = (at: number): boolean =>
    text[at] === ' ' || text[at] === '"' || text[at] === '\n';
  let [start, end] = [Math.max(0, span.start - BEFORE), Math.min(text.length, span.end + AFTER)];
  const [first, last] = [Math.max(0, start - BLOB), Math.min(text.length, end + LONGEST_KEY)];
  while (start > first && !isBreak(start)) start--;
  while (end < last && !isBreak(end)) end++;
  return { start, end: Math.min(text.length, end + 1) };
}

/** What may be a secret in these bytes, with its surroundings. Empty for nearly all text. */
export function candidatesIn(bytes: Buffer): string {
  // Without its zeros, a file that Windows saved as UTF-16 reads as any other.
  if (bytes.includes(0)) return candidatesIn(Buffer.from(bytes.filter((byte) => byte !== 0)));
  const text = bytes.toString('latin1');
  const spans: Span[] = [];
  addCues(spans, bytes, text);
  addWords(spans, bytes, text);
  const merged: Span[] = [];
  for (const span of spans.sort((one, other) => one.start - other.start)) {
    const last = merged.at(-1);
    if (last && span.end + AFTER <= last.end) continue;
    const { start, end } = widened(text, span);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged.map(({ start, end }) => `${bytes.toString('utf8', start, end)}\n\n`).join('');
}

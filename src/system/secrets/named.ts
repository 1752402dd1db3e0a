import { isPlaceholder, looksRandom } from './looks';
import { isVariableName, roleOf, SECRET_WORD } from './names';
import { isSecret } from './values';

// Secrets that have no format of their own, and are known by what stands beside them.

export interface Named {
  kind: string;
  value: string;
  start: number;
  /** The text on either side that makes it one. */
  before: string;
  after?: string;
  /** How it is shown, without any of the value. */
  label: (blot: string) => string;
}

const NAME = String.raw`(?<![\w./-])([\w.-]{0,60}?(?:${SECRET_WORD})[\w-]{0,24})`;
const TYPE = String.raw`(?::\s?(?:string|str|&str)\s?(?==))?`;
const SIGN = String.raw`=>|:=|:-(?! )|=(?!=)|:(?![:/])|>(?=[^\s<]+</)|\n\s*value:|,\s*"value":| value=|(?<=["']),(?= ?["'])`;
const ASSIGNED = new RegExp(
  String.raw`${NAME}(["'\`\]*]{0,2}${TYPE}[ \t]*(?:${SIGN})(?:\*\*)?[ \t]*)(?=\S)`,
  'gi',
);
/** In a sentence, after a flag, or in a `.netrc`. */
const SAID = new RegExp(
  String.raw`((?:\b[a-z]+ ){0,2})${NAME}((?: base)?(?: (?:for|of|to|from) [\w. -]{1,30}?(?= is| was|:))?(?: is| was)?:? +)(?=\S)`,
  'gi',
);
const IN_ADDRESS =
  /\b([a-z][a-z\d+.:-]{1,30}:\/\/)([^\s:/@"'`]{0,100}:)(?!\d+[/?#])((?:[^\s/"'`]|\/(?![a-z]{3}|[@/])){3,200})@([\w.[-]+)/gi;
const IN_HEADER = /\b(Bearer|Basic) ([\w+/.~-]{16,}={0,2})/g;

/** Programs that take a password with no such word beside it. Each pattern ends where that begins. */
const COMMANDS: readonly (readonly [name: string, pattern: RegExp])[] = [
  ['curl -u', /\bcurl [^\n]{0,200}?((?:-u|--user) ["']?[^\s:"']{1,100}:)/g],
  ['mysql -p', /\b(?:mysql\w*|mariadb)(?: [^\n|;&]{0,120}?)?( -p)(?=[^\s-])/g],
  [
    'login -p',
    /\b(?:(?:docker|podman|az) login|sshpass|mongo(?:sh|dump|restore))(?: [^\n|;&]{0,120}?)?( -p ?)(?=[^\s-])/g,
  ],
  ['redis-cli -a', /\bredis-cli(?: [^\n|;&]{0,120}?)?( -a )/g],
  ['SQL password', /\b((?:IDENTIFIED(?: WITH \w+)? BY|(?:WITH|LOGIN|ENCRYPTED) PASSWORD) )(?=')/gi],
  ['requirepass', /^((?:requirepass|masterauth) )/gm],
  ['database password', /\b(\w{1,40}:)(?=[^\s@]{3,200}@tcp\()/g],
];

const QUOTED = /(["'`])((?:(?!\1)[^\n]){0,4096})(\1?)/y;
/** A quote is a part of it only between other characters. */
const BARE = /(?:[^\s"'`]|['`](?=\w)){0,4096}/y;

/** The value that begins here, without its quotes. */
function valueAt(text: string, at: number): { start: number; written: string; isQuoted: boolean } {
  QUOTED.lastIndex = BARE.lastIndex = at;
  const [, quote, inner = '', closed] = QUOTED.exec(text) ?? [];
  if (!quote) return { start: at, written: BARE.exec(text)?.[0] ?? '', isQuoted: false };
  const isWhole = closed && (quote === '"' || !inner.includes('"'));
  return { start: at + 1, written: isWhole ? inner : inner.replace(/[\s"].*/, ''), isQuoted: true };
}

/** Without the next item of a list, a closing tag, or the punctuation around it. `lead` is what precedes its name. */
function trimmed(written: string, lead: string): string {
  const end = /[?&]/.test(lead) ? /[&#].*/ : lead === ';' ? /;.*/ : /[,;&][A-Za-z_]{2,}=.*|<\/.*/;
  const value = written.replace(end, '').replace(/[.,;\\]+$/, '');
  const isOpened = (open: string): boolean => value.includes(open) && lead !== open;
  return value.replace(/[)}\]]+$/, (closing) =>
    isOpened({ ')': '(', '}': '{' }[closing.charAt(0)] ?? '[') ? closing : '',
  );
}

export function* namedSecretsIn(text: string): Generator<Named> {
  for (const { index, 1: scheme = '', 2: user = '', 3: value = '', 4: host } of text.matchAll(
    IN_ADDRESS,
  )) {
    if (isPlaceholder(value) || `${value}:` === user) continue;
    const label = (blot: string): string => `${scheme}${blot}@${host}`;
    yield {
      kind: 'password',
      value,
      start: index + scheme.length + user.length,
      before: `//${user}`,
      after: '@',
      label,
    };
  }
  for (const [name, pattern] of COMMANDS) {
    for (const { index, 0: all, 1: flag = '' } of text.matchAll(pattern)) {
      const { start, written, isQuoted } = valueAt(text, index + all.length);
      const value = isQuoted ? written : trimmed(written.replace(/@tcp\(.*/, ''), '');
      const before = text.slice(index + all.length - flag.length, start);
      if (
        isSecret({ kind: 'password', isCertain: true }, value, 'setting') &&
        !/^[\d:]+$/.test(value)
      )
        yield { kind: 'password', value, start, before, label: (blot) => `${name} ${blot}` };
    }
  }
  for (const { index, 1: scheme, 2: given = '' } of text.matchAll(IN_HEADER)) {
    const [before, value] = [`${scheme} `, given.replace(/\.+$/, '')];
    if (looksRandom(value) && !isPlaceholder(value))
      yield {
        kind: 'token',
        value,
        start: index + before.length,
        before,
        label: (blot) => before + blot,
      };
  }
  yield* assignedIn(text);
  yield* saidIn(text);
}

function* assignedIn(text: string): Generator<Named> {
  for (const { index, 0: all, 1: name = '', 2: joint = '' } of text.matchAll(ASSIGNED)) {
    const role = roleOf(name);
    // A comma joins a name to its value only in a call such as `define('DB_PASSWORD', …)`.
    if (!role || (/^["'], ?$/.test(joint) && !(isVariableName(name) && text[index - 2] === '(')))
      continue;
    const { start, written, isQuoted } = valueAt(text, index + all.length);
    // Minified code has no space after a colon.
    if (!isQuoted && joint === ':' && (!role.isCertain || /[,;{}]/.test(written))) continue;
    const lead = text[index - 1] ?? '\n';
    const isProperty = lead === '\n' && /^[a-z\d]+$/.test(written);
    const isSetting =
      joint === ':-' ||
      (joint === '=' &&
        (/^[A-Z\d_]+$|^-/.test(name) || (/[?&;]/.test(lead) && !name.includes('.')) || isProperty));
    const value = isQuoted ? written : trimmed(written, lead);
    if (
      isSecret(
        role,
        value,
        isSetting ? 'setting' : isQuoted ? 'quoted' : 'bare',
        written.replace(/<\/.*/, ''),
      )
    )
      yield {
        kind: role.kind,
        value,
        start,
        before: text.slice(index, start),
        label: (blot) => `${name}=${blot}`,
      };
  }
}

function* saidIn(text: string): Generator<Named> {
  for (const { index, 0: all, 1: lead = '', 2: name = '', 3: joint = '' } of text.matchAll(SAID)) {
    const role = roleOf(`${lead}${name}`);
    const { start, written, isQuoted } = valueAt(text, index + all.length);
    const value = isQuoted ? written : trimmed(written, '').replace(/:$/, '');
    if (!role || value.length < 8 || /\s/.test(value) || !isSecret(role, value, 'bare')) continue;
    const isStated =
      role.kind === 'password' && role.isCertain && (/ is|:/.test(joint) || name.startsWith('--'));
    if (isStated || (value.length >= (role.kind === 'password' ? 10 : 20) && looksRandom(value)))
      yield {
        kind: role.kind,
        value,
        start,
        before: text.slice(index + lead.length, start),
        label: (blot) => `${name} ${blot}`,
      };
  }
}

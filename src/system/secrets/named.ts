import { looksRandom } from './looks';
import { roleOf, SECRET_WORD } from './names';
import type { Unformatted } from './secret';
import { trimmed, valueAt } from './value-at';
import { isSecret } from './values';

// Secrets that have no format of their own, and are known by the name beside them.

const NAME = String.raw`(?<![\w./-])([\w.-]{0,60}?(?:${SECRET_WORD})[\w-]{0,24})`;
const STRING = String.raw`(?:&(?:'static )?|Optional\[|Secret)?str(?:ing)?[\]?]?(?: \| \w+)?`;
const TYPE = String.raw`(?:(?::\s?${STRING}| string|\[\d*\]| \{ get;(?: \w+;)? \})\s?(?==))?`;
/** Turns the text that follows it into another type. */
const CONVERSION = String.raw`(?:(?:\[\]byte|SecretStr|Buffer\.from|String::from)\(|b(?=["'][^\s"']{6}))(?=["'])`;
const SIGN = [
  // The value that is used when a variable is not set
  String.raw`(?:\|\||\?\?|\) or)(?= ?["'])|:-(?! )`,
  // An assignment, or a field
  String.raw`=>|<-(?= ?["'])|[:?]=|=(?!=)|:(?![:/])`,
  // A macro of C, which has no sign
  String.raw`(?=")(?<=#define \w{1,90}[ \t]{1,40})`,
  // An element's text, or a pair with a field `value`
  String.raw`>(?=[^\s<]+</)|\n\s*value:|,\s*"value":| value=`,
  // The next argument
  String.raw`(?<=["']),(?= ?["'])`,
].join('|');
const ASSIGNED = new RegExp(
  String.raw`${NAME}(["'\`\]*]{0,2}${TYPE}[ \t]*(?:${SIGN})(?:\*\*)?[ \t]*(?:${CONVERSION})?)(?=\S)`,
  'gi',
);
const WALL = String.raw`[\`*]{0,2} +\| +`;
/** From a table's cell to the next. A short word there needs walls around both, or it may be a command in a pipe. */
const NEXT_CELL = String.raw`${WALL}(?=\S{20})|(?<=\| [^\n|]{1,100})${WALL}(?=\S+ +\|)`;
/** In a sentence, after a flag, in a table's row, or in a `.netrc`. */
const SAID = new RegExp(
  String.raw`((?:\b[a-z]+ ){0,2})${NAME}(${NEXT_CELL}|(?: base)?(?: \[[\w*]{1,24}\])?(?: (?:for|of|to|from) [\w. -]{1,30}?(?= is| was|:))?(?: is| was)?:? +)(?=\S)`,
  'gi',
);
/** Names with their values that only look like a secret's. */
const LOOKALIKES = [
  // A lock file's checksum of a package such as `FirebaseAuth`
  /auth: [\da-f]{40}$/i,
  // The shell's working folder. In a connection string, the same name is a password's.
  /^(?:OLD)?PWD\W{1,6}(?:[/\\~]|[A-Za-z]:[\\/])/,
  // The shell's test of a variable, or a part of one
  /^\w+:(?:[?+]|\d+:)/,
];

export function* namedSecretsIn(text: string): Generator<Unformatted> {
  for (const named of [...assignedIn(text), ...saidIn(text)])
    if (!LOOKALIKES.some((pattern) => pattern.test(named.before + named.value))) yield named;
}

function* assignedIn(text: string): Generator<Unformatted> {
  for (const { index, 0: all, 1: name = '', 2: joint = '' } of text.matchAll(ASSIGNED)) {
    const role = roleOf(name);
    // A comma joins a name to its value only in a call such as `define('DB_PASSWORD', …)`.
    const isFirstArgument = /\( ?.$/.test(text.slice(Math.max(0, index - 3), index));
    if (!role || (/^["'], ?$/.test(joint) && !isFirstArgument)) continue;
    const { start, written, isQuoted } = valueAt(text, index + all.length);
    const isDefault = joint === ':-' || (joint === ':' && text.endsWith('${', index));
    // Minified code has no space after a colon.
    const mayBeMinified = !isQuoted && !isDefault && joint === ':';
    if (mayBeMinified && (!role.isCertain || /[,;{}]/.test(written))) continue;
    const lead = text[index - 1] ?? '\n';
    const isProperty = lead === '\n' && /^[a-z\d]+$/.test(written);
    const isSetting =
      isDefault ||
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

function* saidIn(text: string): Generator<Unformatted> {
  for (const { index, 0: all, 1: lead = '', 2: name = '', 3: joint = '' } of text.matchAll(SAID)) {
    const role = roleOf(`${lead}${name}`);
    const { start, written, isQuoted } = valueAt(text, index + all.length);
    const value = isQuoted ? written : trimmed(written, '').replace(/:$/, '');
    if (!role || value.length < 8 || /\s/.test(value) || !isSecret(role, value, 'bare')) continue;
    const isStated =
      role.kind === 'password' &&
      role.isCertain &&
      (isQuoted || / is|[:|]/.test(joint) || name.startsWith('--'));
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

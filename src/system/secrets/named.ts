import { HEX, isPlaceholder, looksRandom, UUID } from './looks';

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

const SECRET_WORD =
  /password|passwd|passphrase|pass|pwd|pw|secret|token|key|credentials?|authorization|auth|pat/;
const NAME_END = new RegExp(
  `^(.*?)_?(?:(?<![a-z])|(?=passw|secret|token)|(?<=api|access|secret|private|db))(${SECRET_WORD.source})` +
    '(?:_(?:base|prod|production|dev|test|live|staging|local|old|new|value|v?\\d+)|\\d+)?$',
);
/** Keys and tokens that open nothing. */
const HARMLESS =
  /(?:^|_)(?:cache|primary|foreign|sort|partition|public|pub|publishable|site|idempotency|hash|object|s3|file|row|group|unique|lookup|storage|host|gpg|page|next|continuation|cursor|sync|progress|cancel|cancellation|resume|csrf|xsrf|authenticity|lock|build|dedupe?|routing|shard|thread|restore|contract|address)(?:_|$)/;
const OPENS_SOMETHING =
  /api|access|secret|private|auth|licen[sc]e|encryption|signing|master|admin|service|server|account|subscription|client|app|bot|refresh|bearer|personal|mistral|cohere|together|azure|openai|datadog|heroku|postmark|twilio|algolia|wandb|cloudflare|vercel|railway|github/;

const NAME = String.raw`(?<![\w.-])([\w.-]{0,60}?(?:${SECRET_WORD.source})[\w-]{0,12})`;
const TYPE = String.raw`(?::\s?(?:string|str|&str)\s?(?==))?`;
const JOINT = String.raw`["'\`\]*]{0,2}${TYPE}[ \t]*(?:=>|:=|=(?!=)|:(?![:/])|>(?=[^\s<]+</)|\n\s*value:|",\s*"[Vv]alue":)[ \t*]*`;
const ASSIGNED = new RegExp(String.raw`${NAME}(${JOINT})(?=(["'\`]?)([^\s"'\`]{6,4096}))`, 'gi');
/** In a sentence, after a flag, or in a `.netrc`. */
const SAID = new RegExp(
  String.raw`((?:\b[a-z]+ ){0,2})${NAME}((?: base)?(?: (?:for|of|to|from) [\w. -]{1,30}?(?= is| was|:))?(?: is| was)?:? +)(?=["'\`]?([^\s"'\`]{8,4096}))`,
  'gi',
);
const IN_ADDRESS =
  /\b([a-z][a-z\d+.:-]{1,30}:\/\/)([^\s:/@"'`]{0,100}:)([^\s/"'`]{3,200})@([\w.[-]+)/gi;
const IN_COMMAND = /\bcurl [^\n]*?(?:-u|--user) ["']?([^\s:"']{1,100}:)([^\s"']{6,200})/g;
const IN_HEADER = /\b(Bearer|Basic) ([\w+/.~-]{16,}={0,2})/g;

export function* namedSecretsIn(text: string): Generator<Named> {
  for (const { index, 1: scheme = '', 2: user = '', 3: value = '', 4: host } of text.matchAll(
    IN_ADDRESS,
  )) {
    if (isPlaceholder(value) || `${value}:` === user) continue;
    const [start, label] = [
      index + scheme.length + user.length,
      (blot: string): string => `${scheme}${blot}@${host}`,
    ];
    yield { kind: 'password', value, start, before: `//${user}`, after: '@', label };
  }
  for (const { index, 0: all, 1: before = '', 2: value = '' } of text.matchAll(IN_COMMAND)) {
    const start = index + all.length - value.length;
    if (!isPlaceholder(value))
      yield { kind: 'password', value, start, before, label: (blot) => `curl -u ${blot}` };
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
  for (const { index, 1: name = '', 2: joint = '', 3: quote = '', 4: rest = '' } of text.matchAll(
    ASSIGNED,
  )) {
    const role = roleOf(name);
    if (!role) continue;
    const before = name + joint + quote;
    // A variable of the environment, a flag, a query, or a line of a properties file: what follows is no code.
    const isProperty = (text[index - 1] ?? '\n') === '\n' && /^[a-z\d]+$/.test(rest);
    const isSetting =
      joint === '=' &&
      (/^[A-Z\d_]+$|^-/.test(name) || /[?&;]/.test(text[index - 1] ?? '') || isProperty);
    const isListed = /[?&;]/.test(text[index - 1] ?? '');
    const bare = isListed ? rest.replace(/[&;].*/, '') : rest.replace(/<\/.*/, '');
    const value = quote ? rest : bare.replace(/[.,;\\]+$/, '');
    if (quote && text[index + before.length + rest.length] === ' ') continue;
    if (!quote && !isSetting && (isCode(bare) || (joint === ':' && /\d/.test(name)))) continue;
    if (isSecret(role, value, isSetting))
      yield {
        kind: role.kind,
        value,
        start: index + before.length,
        before,
        label: (blot) => `${name}=${blot}`,
      };
  }
}

function* saidIn(text: string): Generator<Named> {
  for (const {
    index,
    0: all,
    1: lead = '',
    2: name = '',
    3: joint = '',
    4: rest = '',
  } of text.matchAll(SAID)) {
    const role = roleOf(`${lead}${name}`);
    const value = rest.replace(/[.,;:)\\]+$/, '');
    if (!role || isCode(value) || !isSecret(role, value, false)) continue;
    const isStated = role.kind === 'password' && (/ is|:/.test(joint) || name.startsWith('--'));
    if (!isStated && !(value.length >= (role.kind === 'password' ? 10 : 20) && looksRandom(value)))
      continue;
    const start = text.indexOf(value, index + all.length);
    const before = text.slice(index + lead.length, start);
    yield { kind: role.kind, value, start, before, label: (blot) => `${name} ${blot}` };
  }
}

interface Role {
  kind: 'password' | 'secret' | 'token' | 'key';
  /** The name leaves no doubt, so a value that could be a hash or an id counts too. */
  isCertain: boolean;
}

function roleOf(name: string): Role | undefined {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[. -]+/g, '_')
    .toLowerCase();
  const [, qualifier = '', word] = NAME_END.exec(words) ?? [];
  if (word === undefined) return undefined;
  if (/^p(?!at)/.test(word)) return { kind: 'password', isCertain: true };
  if (word === 'secret') return { kind: 'secret', isCertain: true };
  const isCertain = OPENS_SOMETHING.test(qualifier);
  if (HARMLESS.test(qualifier) && !/secret|private|access|api/.test(qualifier)) return undefined;
  if (/(?:^|_)pub(?:lic|lishable)?$/.test(qualifier)) return undefined;
  const isVariable = /^[A-Z\d]+(?:_[A-Z\d]+)+$/.test(name);
  if (word === 'key' && qualifier === '' && name !== 'KEY') return undefined;
  return { kind: word === 'key' ? 'key' : 'token', isCertain: isCertain || isVariable };
}

/** A call, a member, a type, or a name that an expression goes on after. */
function isCode(bare: string): boolean {
  if (/^[!&*@]?[A-Za-z_$][\w$]*[([<]|,[\w$]+[:.=]|[{}]|^0x[\da-f]+;?$/i.test(bare)) return true;
  if (/^[!&*@]?[A-Za-z_$][\w$]*(?:\??\.|::|->)[A-Za-z_]{2}/.test(bare))
    return !bare
      .split('.')
      .some((piece) => piece.length >= 16 && !/[A-Z_][a-z]{5}/.test(piece) && looksRandom(piece));
  return (
    /^[A-Za-z_$][\w$]*(?:[,;)]+|!)$/.test(bare) && !/\d\d|\d[a-z]/.test(bare) && !looksRandom(bare)
  );
}

const NOT_A_SECRET =
  /^(?:[~.]{0,2}\/[\w.-]+\/|[A-Za-z]:\\|[a-z]+:\/\/|arn:|sha\d+[-:]|\$(?:2[aby]|argon2\w*|[156y])\$|pk_(?:live|test)_|0x[\da-fA-F]{40}$|ssh-)|\.(?:pem|key|json|txt|p12|ts|js|py)$/;

function isSecret({ kind, isCertain }: Role, value: string, isSetting: boolean): boolean {
  if (value.length < 6 || isPlaceholder(value) || NOT_A_SECRET.test(value)) return false;
  if (/^[A-Z]+\d*(?:_[A-Z\d]+)+$/.test(value) || /^[\^~]?\d+\.\d+/.test(value)) return false;
  const isMixed =
    /[A-Za-z]/.test(value) && /\d|\w[!@#$%^&*]/.test(value) && !/[[{|\\].*[\]}|+]/.test(value);
  if (kind === 'password')
    return isSetting || isMixed || (value.length >= 12 && looksRandom(value));
  if (kind === 'secret' && isSetting) return value.length >= 12 || (isMixed && value.length >= 8);
  if (!isCertain && (UUID.test(value) || (HEX.test(value) && kind === 'key'))) return false;
  return (
    value.length >= (isSetting ? 12 : 16) &&
    /^[\w+/.:~|=!@#$%^&*-]+$/.test(value) &&
    looksRandom(value)
  );
}

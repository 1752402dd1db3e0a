import { isPlaceholder, looksRandom, UUID } from './looks';
import type { Role } from './names';

// Whether what stands beside a secret's name is the secret, or code that only names one.

/** `setting` is a variable of the environment, a flag or a query, after which no code can stand. */
export type Manner = 'setting' | 'quoted' | 'bare';

const NOT_SECRETS = [
  // Paths and addresses
  /^(?:[~.]{0,2}\/[a-z._][a-z\d._-]*(?:\/|$)|\/Users\/|[A-Za-z]:[\\/]|[a-z-]+(?:\/[a-z-]+)+$)/,
  /\.(?:pem|key|json|txt|p12|ts|js|py)$|^[a-z]+:\/\/|\]\(http|^arn:/,
  // Hashes and public keys
  /^(?:sha\d+[-:]|\$(?:2[aby]|argon2\w*|[156y])\$|pk_(?:live|test)_|0x[\da-fA-F]{40}$|ssh-)/,
  // Versions, counts and dates
  /^(?:[\^~]?\d+\.\d+|\d+\/\d+|\d{4}-\d\d-\d\d)/,
  // Rules for a form's field
  /^(?:required|nullable|sometimes)\|/,
  // A flag, and a call of a method
  /^(?:--[a-z]|(?:@?\w+|\/.*\/[a-z]*)(?:\.\w+)+\()/,
];
/** A hash by itself, or after a label, as a cache's key is. */
const ENDS_IN_HASH = /^(?:[\w.]+-)*[\da-f]{16,}$/i;
const CONSTANT = /^[A-Z]+\d*(?:_[A-Z\d]+)+$/;
/** What the names of variables and types are made of, and passwords seldom. */
const CODE_WORD =
  /hash|token|buffer|bytes|string|varchar|array|base64|utf8|sha\d|md5|argon|crypt|encode|value|input|field|param|digest|privatekey|signingkey|key-exchange/i;

/** As a password manager makes one: no word, and symbols anywhere. */
function isGenerated(value: string): boolean {
  const hasAll = /[a-z]/.test(value) && /[A-Z]/.test(value) && /[^A-Za-z]/.test(value);
  const words = value.match(/[A-Z]?[a-z]{4,}|[A-Z]{5,}/g) ?? [];
  return (
    value.length >= 12 &&
    hasAll &&
    words.join('').length < 0.4 * value.length &&
    new Set(value).size > 0.6 * Math.min(value.length, 40)
  );
}

/** A call, a member, a type, a name, or minified code. */
function isCode(bare: string): boolean {
  if (/^[!&*@]?[A-Za-z_$][\w$]*[([<]|,[\w$]+[:.=]|[{}]|^0x[\da-f]+;?$|^[[(]/i.test(bare))
    return true;
  const isRandom = (piece: string): boolean =>
    piece.length >= 16 && !/[A-Z_][a-z]{5}/.test(piece) && looksRandom(piece);
  if (/^[!&*@]?[A-Za-z_$][\w$]*(?:\??\.|::|->)[A-Za-z_]{2}/.test(bare))
    return !bare.split('.').some(isRandom);
  const name = /^([A-Za-z_][\w-]*)[,;)]*$/.exec(bare)?.[1];
  if (name === undefined || isRandom(name)) return false;
  if (CODE_WORD.test(name) || /^[a-z]+\d?[a-z]?(?:_[a-z]+\d?)+$|password\d?$/i.test(name))
    return true;
  return name !== bare && !/\d\d|\d[a-z]/.test(name);
}

/** Google's passwords for apps come in four groups, and people paste them with the spaces. */
export function appPasswordAt(text: string, at: number): string | undefined {
  const [groups] = /^(?:[a-z]{4} ){3}[a-z]{4}\b/.exec(text.slice(at, at + 20)) ?? [];
  return groups && looksRandom(groups.replaceAll(' ', '')) ? groups : undefined;
}

function isPhrase(value: string): boolean {
  return (
    value.length <= 64 &&
    /^\S+(?: \S+){1,5}$/.test(value) &&
    !/^[A-Z][a-z]+ [a-z]|[:{%]/.test(value)
  );
}

/** Letters with a digit or a symbol, and no regular expression. */
function isMixed(value: string): boolean {
  return /\p{L}/u.test(value) && /\d|\w[!@#$%^&*]/.test(value) && !/\\[a-z].*[\]+]|^\^/.test(value);
}

/** Four words or more, or a long number. */
const MEMORABLE = /^[a-z]{3,}(?:-[a-z]{3,}){3,}$|^\d{8,12}$/;

function isPassword({ isCertain }: Role, value: string, manner: Manner, written: string): boolean {
  if (appPasswordAt(value, 0) === value) return true;
  if (/\s/.test(value))
    return isCertain && (manner === 'setting' || /\d/.test(value)) && isPhrase(value);
  if (isCertain && manner === 'setting') return true;
  if (CONSTANT.test(value)) return false;
  if (manner === 'bare') {
    if (isCertain && (isGenerated(value) || MEMORABLE.test(value))) return true;
    if (isCode(written) || !(isCertain || looksRandom(value))) return false;
  }
  return isMixed(value) || isGenerated(value) || (value.length >= 12 && looksRandom(value));
}

function isKey({ kind, isCertain }: Role, value: string, manner: Manner, written: string): boolean {
  if (/\s/.test(value) || CONSTANT.test(value) || (manner === 'bare' && isCode(written)))
    return false;
  if (kind === 'secret' && manner === 'setting')
    return value.length >= 12 || (isMixed(value) && value.length >= 8);
  if (!isCertain && (UUID.test(value) || (kind === 'key' && ENDS_IN_HASH.test(value))))
    return false;
  const hasShape =
    (kind === 'secret' && manner === 'quoted') || /^[\w+/.:~|=!@#$%^&*-]+$/.test(value);
  const core = value.replace(/^django-insecure-|[^\w+/-]/g, '');
  return value.length >= (manner === 'setting' ? 12 : 16) && hasShape && looksRandom(core);
}

/** `written` is the value with the punctuation that may follow it. */
export function isSecret(role: Role, value: string, manner: Manner, written = value): boolean {
  if (
    value.length < 6 ||
    isPlaceholder(value) ||
    NOT_SECRETS.some((pattern) => pattern.test(value))
  )
    return false;
  return (role.kind === 'password' ? isPassword : isKey)(role, value, manner, written);
}

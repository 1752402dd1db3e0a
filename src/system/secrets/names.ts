// What a name says about the value beside it.

export const SECRET_WORD =
  'password|passwd|passphrase|pass|pwd|pw|psk|secret|token|key|credentials?|authorization|auth|pat';

const WORD_IN_NAME = `^(.*?)_?(?:(?<![a-z])|(?=passw|secret|token)|(?<=api|access|secret|private|db|require))(${SECRET_WORD})`;
const NAME = new RegExp(
  `${WORD_IN_NAME}(?:_(?:base|prod|production|dev|test|live|staging|local|old|new|value|v?\\d+)|\\d+)?$`,
);
/** Such as `DB_PASSWORD_READONLY`. */
const NAME_WITH_TAIL =
  /^(.*?)_?(password|secret|token|(?<=api_|secret_|access_)key)((?:_[a-z\d]+){1,2})$/;
/** What such a variable holds is about a secret, and is none. */
const ABOUT =
  /_(?:hash\w*|ids?|file|path|dir|ur[li]|arn|name|type|kind|len\w*|size|field|label|header|prefix|suffix|env|var|ref|expir\w*|ttl|time\w*|age|count|limit|min|max|policy|reset|regexp?|pattern|format|required|enabled|alg\w*|method|mode|version|endpoint|store|manager|provider|location|salt|rounds|prompt|error|message|command|cmd|helper|address|issuer|audience|scopes?|public|const)(?:_|$)/;
/** Keys and tokens that open nothing. */
const HARMLESS =
  /(?:^|_)(?:cache|primary|foreign|sort|partition|public|pub|publishable|site|idempotency|hash|object|s3|file|row|group|unique|lookup|storage|host|gpg|page|next|continuation|cursor|sync|progress|cancel|cancellation|resume|csrf|xsrf|authenticity|lock|build|dedupe?|routing|shard|thread|restore|contract|address|socket)(?:_|$)/;
const OPENS_SOMETHING =
  /api|access|secret|private|auth|licen[sc]e|encryption|signing|master|admin|service|server|account|subscription|client|app|bot|refresh|bearer|personal|mistral|cohere|together|azure|openai|datadog|heroku|postmark|twilio|algolia|wandb|cloudflare|vercel|railway|github/;
/** Whose `pass` is a password, and not that of a test or a compiler. */
const HAS_LOGIN =
  /db|sql|pg|redis|mongo|rabbit|smtp|mail|ftp|ssh|ldap|proxy|wifi|user|admin|root|login|become|sudo|vault|auth|store|key|require/;

export interface Role {
  kind: 'password' | 'secret' | 'token' | 'key';
  /** The name leaves no doubt, so a value that could be a hash, an id or a word counts too. */
  isCertain: boolean;
}

const isVariableName = (name: string): boolean => /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/.test(name);

export function roleOf(name: string): Role | undefined {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[. -]+/g, '_')
    .toLowerCase();
  const withTail = isVariableName(name) ? NAME_WITH_TAIL.exec(words) : undefined;
  const [, qualifier = '', word, tail = ''] = NAME.exec(words) ?? withTail ?? [];
  if (word === undefined || ABOUT.test(tail)) return undefined;
  if (/(?:^|_)(?:show|hide|use|ask|forgot|has|is|no)$/.test(qualifier)) return undefined;
  if (/^pass./.test(word)) return { kind: 'password', isCertain: true };
  if (/^p(?!at)/.test(word)) return { kind: 'password', isCertain: HAS_LOGIN.test(qualifier) };
  if (word === 'secret' || (word === 'key' && qualifier.endsWith('secret')))
    return { kind: 'secret', isCertain: true };
  if (HARMLESS.test(qualifier) && !/secret|private|access|api/.test(qualifier)) return undefined;
  if (/(?:^|_)pub(?:lic|lishable)?$/.test(qualifier)) return undefined;
  if (word === 'key' && qualifier === '' && name !== 'KEY') return undefined;
  return {
    kind: word === 'key' ? 'key' : 'token',
    isCertain: OPENS_SOMETHING.test(qualifier) || isVariableName(name),
  };
}

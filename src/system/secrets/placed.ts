import { isPlaceholder, looksRandom } from './looks';
import type { Unformatted } from './secret';
import { trimmed, valueAt } from './value-at';
import { isSecret } from './values';

// Secrets that have neither a format nor a name, and are known by their place.

const IN_ADDRESS =
  /\b([a-z][a-z\d+.:-]{1,30}:\/\/)([^\s:/@"'`]{0,100}:)(?!\d+[/?#])((?:[^\s/"'`]|\/(?![a-z]{3}|[@/])){3,200})@([\w.[-]+)/gi;
const IN_HEADER = /\b(Bearer|Basic) ((?:\d+\|)?[\w+/.~-]{16,}={0,2})/g;

/** Programs and files that take a password with no such word beside it. Each pattern ends where that begins. */
const COMMANDS: readonly (readonly [name: string, pattern: RegExp])[] = [
  ['curl -u', /\bcurl [^\n]{0,200}?((?:-u|--user) ["']?[^\s:"']{1,100}:)/g],
  ['mysql -p', /\b(?:mysql\w*|mariadb)(?: [^\n|;&]{0,120}?)?( -p)(?=[^\s-])/g],
  [
    'login -p',
    /\b(?:(?:docker|podman|az) login|sshpass|mongo(?:sh|dump|restore))(?: [^\n|;&]{0,120}?)?( -p ?)(?=[^\s-])/g,
  ],
  ['redis-cli -a', /\bredis-cli(?: [^\n|;&]{0,120}?)?( -a )/g],
  ['SQL password', /\b((?:IDENTIFIED(?: WITH \w+)? BY|(?:WITH|LOGIN|ENCRYPTED) PASSWORD) )(?=')/gi],
  ['SecureString', /(ConvertTo-SecureString (?:-String )?)(?=["'])/gi],
  ['requirepass', /^((?:requirepass|masterauth) )/gm],
  ['.pgpass', /(?<![^\s"'])[\w.*-]{1,253}:(?:543\d|6432|6543|\*):[\w*-]+:([\w.@*-]+:)/g],
  ['database password', /\b(\w{1,40}:)(?=[^\s@]{3,200}@tcp\()/g],
];

export function* placedSecretsIn(text: string): Generator<Unformatted> {
  yield* inAddresses(text);
  yield* inCommands(text);
  yield* inHeaders(text);
}

function* inAddresses(text: string): Generator<Unformatted> {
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
}

function* inCommands(text: string): Generator<Unformatted> {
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
}

function* inHeaders(text: string): Generator<Unformatted> {
  for (const { index, 1: scheme, 2: given = '' } of text.matchAll(IN_HEADER)) {
    const [before, value] = [`${scheme} `, given.replace(/\.+$/, '')];
    if (looksRandom(value) && !isPlaceholder(given))
      yield {
        kind: 'token',
        value,
        start: index + before.length,
        before,
        label: (blot) => before + blot,
      };
  }
}

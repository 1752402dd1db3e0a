import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { uniqueBy } from '../collections';
import { withoutEscapes } from '../json';
import { isPlaceholder, whyTooWeak } from './looks';
import { namedSecretsIn } from './named';
import { placedSecretsIn } from './placed';
import { PROVIDERS } from './providers';
import { BLOTS, keyOf, maskOf, type Secret } from './secret';

// Import this file only when its work starts: the rules are large.

// Its profiler keeps an entry for every rule of every call, for ever.
secretLintProfiler.mark = () => undefined;

/**
 * A `secretlint-disable` comment in some quoted file must not hide what follows it. The other two
 * give a whole address, where only its password is the secret.
 */
const UNUSED = /(?:filter-comments|basicauth|database-connection-string)$/;

const config = {
  rules: rules
    .filter(({ meta }) => !UNUSED.test(meta.id))
    .map((rule) => ({
      id: rule.meta.id,
      rule,
      options: { enableIDScanRule: true },
      // The first is no secret, and the others take the rest of the line with them.
      allowMessageIds: ['AWSAccountID', 'PackageJSON_xOauthToken', 'Npmrc_authToken'],
    })),
};

const FORMATS = PROVIDERS.map(([kind, { source }]) => ({
  kind,
  pattern: new RegExp(`(?<![A-Za-z\\d])${source}`, 'g'),
}));

/** Among enough base64, some of it begins like a key. */
const AMID_DATA = /[\w+/-]{40}[\d+_-]$/;

/** As `grep --color` puts it in the middle of a key. */
// eslint-disable-next-line no-control-regex -- matching terminal escapes is the point
const END_OF_HIGHLIGHT = /\u001b\[m\u001b\[K/g;
/** Secretlint's time grows with the square of the findings in one call. */
const PIECE = /[^]{1,16000}[^\n]{0,16000}\S*/g;

type Located = Secret & { start: number };

/** Without what hides a key from the rules: escapes, colours, line numbers, and letters that run into it. */
function scannable(text: string): string {
  return withoutEscapes(text)
    .replace(END_OF_HIGHLIGHT, '')
    .replace(/[│┃║]/g, ' | ')
    .replace(/(?:[^\s -~¡-ԯ€]|\\+(?:033|x1b|e)(?=\[))+(?:\[[\d;]*[mK])?/g, ' ')
    .replace(/^ *\d+(?:[\t |]|:(?![\w-]{35}(?![\w=-])))[\t :|]*/gm, '');
}

function located(kind: string, value: string, start: number): Located {
  return { kind, value, masked: maskOf(value), start };
}

function* byFormat(content: string): Generator<Located> {
  for (const { kind, pattern } of FORMATS) {
    for (const { index, 0: all, 1: value = all } of content.matchAll(pattern))
      yield located(kind, value, index + all.lastIndexOf(value));
  }
}

async function bySecretlint(content: string): Promise<Located[]> {
  const found: Located[] = [];
  for (const { index, 0: piece } of content.matchAll(PIECE))
    for (const each of await lint(piece)) found.push({ ...each, start: index + each.start });
  return found;
}

async function lint(content: string): Promise<Located[]> {
  const { messages } = await lintSource({
    source: { content, filePath: 'session.txt', ext: '.txt', contentType: 'text' },
    options: { config, noPhysicFilePath: true },
  });
  return messages.map(({ ruleId, data = {}, range }) => {
    // Some rules give a range that begins at the variable's name and ends inside its value.
    const [named] = Object.values(data).filter((each) => typeof each === 'string');
    const isExact = named !== undefined && named.length === range[1] - range[0];
    const start = isExact ? content.indexOf(named, range[0]) : -1;
    const kind = ruleId.replace(/^.*-rule-/, '');
    return start < 0
      ? located(kind, content.slice(...range), range[0])
      : located(kind, named as string, start);
  });
}

function* bySurroundings(content: string): Generator<Located> {
  const found = [...placedSecretsIn(content), ...namedSecretsIn(content)];
  for (const { kind, value, start, before, after = '', label } of found) {
    // A file is read a line at a time.
    const beside = whyTooWeak(value) && { before: before.replace(/^[^]*\n\s*/, ''), after };
    yield { kind, value, masked: label(BLOTS), start, ...(beside && { beside }) };
  }
}

function isReal(content: string, { kind, value, start }: Located): boolean {
  if (kind === 'privatekey') return !/REDACTED|x{16}/i.test(value);
  return !isPlaceholder(value) && !AMID_DATA.test(content.slice(Math.max(0, start - 41), start));
}

/**
 * The secrets in each of some texts from `candidatesIn`. They are scanned together, since each run of
 * the rules has a fixed cost.
 */
export async function secretsInEach(candidates: readonly string[]): Promise<Secret[][]> {
  const texts = candidates.map((text) => text && `${scannable(text)}\n"\n`);
  const content = texts.join('');
  if (content === '') return texts.map(() => []);
  const formatted = [...byFormat(content), ...(await bySecretlint(content))];
  // Where several rules take the same text, the first has it.
  const taken = new Uint8Array(content.length);
  const found = [...formatted.filter((each) => isReal(content, each)), ...bySurroundings(content)]
    .filter(({ start, value }) => {
      const own = taken.subarray(start, start + value.length);
      if (own.includes(1)) return false;
      own.fill(1);
      return true;
    })
    .sort((one, other) => other.start - one.start);
  let end = 0;
  return texts.map(({ length }) => {
    const own: Secret[] = [];
    for (end += length; (found.at(-1)?.start ?? end) < end;) {
      const { kind, value, masked, beside } = found.pop() as Located;
      own.push({ kind, value, masked, ...(beside && { beside }) });
    }
    return uniqueBy(own, keyOf);
  });
}

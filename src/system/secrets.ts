import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { batchesOf, uniqueBy } from './collections';
import { withoutEscapes } from './json';

// Import this file only when its work starts: the rules are large.

// Its profiler keeps an entry for every rule of every call, for ever.
secretLintProfiler.mark = () => undefined;

const BLOT = '•';
const SHOWN_START = 6;
const SHOWN_END = 3;
const SHORTEST_HINTED = 30;
const TITLES_PER_SCAN = 50;

/** A long word with digits and both cases, at the end of a title or before an ellipsis. */
const CUT_KEY = /(?=[\w+=-]*\d)(?=[\w+=-]*[a-z])(?=[\w+=-]*[A-Z])[\w+=-]{16,}(?=…|\.\.\.|$)/g;
/** Any long word with a digit or an address in it, where a title has been cut. */
const CUT_WORD = /(?=[!-~]*(?:\d|:\/\/))[!-~]{16,}(?=(?:…|\.\.\.)$)/;

const config = {
  rules: rules
    // A `secretlint-disable` comment in some quoted file must not hide what follows it.
    .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
    .map((rule) => ({
      id: rule.meta.id,
      rule,
      options: { enableIDScanRule: true },
      allowMessageIds: ['AWSAccountID'],
    })),
};

export interface Secret {
  /** The rule's name, such as `github` or `privatekey`. */
  kind: string;
  value: string;
}

/** Without what hides a key from the rules: escapes, colours, line numbers, and letters that run into it. */
function scannable(text: string): string {
  return withoutEscapes(text)
    .replace(/(?:[^\s -~]|\\+(?:033|x1b|e)(?=\[))+(?:\[[\d;]*m)?/g, ' ')
    .replace(/^ *\d+[\t :|]+/gm, '');
}

export async function secretsIn(text: string): Promise<Secret[]> {
  const content = scannable(text);
  const { messages } = await lintSource({
    source: { content, filePath: 'session.txt', ext: '.txt', contentType: 'text' },
    options: { config, noPhysicFilePath: true },
  });
  const secrets = messages.map(({ ruleId, data = {}, range }) => {
    // Some rules give a range that begins at the variable's name and ends inside its value.
    const [named] = Object.values(data).filter((each) => typeof each === 'string');
    const isExact = named !== undefined && named.length === range[1] - range[0];
    const value = isExact && content.includes(named) ? named : content.slice(...range);
    return { kind: ruleId.replace(/^.*-rule-/, ''), value };
  });
  return uniqueBy(secrets, ({ value }) => value);
}

/** Enough to tell which key it is, and no more. */
export function maskOf(value: string): string {
  const blot = BLOT.repeat(8);
  if (value.startsWith('-----')) return `${/^-----[A-Z ]+-----/.exec(value)?.[0] ?? ''}${blot}`;
  const address = /^([\w+.-]+:\/\/)(?:[^/]*@([\w.-]+))?/.exec(value);
  if (address) return `${address[1]}${blot}${address[2] ? `@${address[2]}` : ''}`;
  if (value.length < SHORTEST_HINTED) return value.slice(0, 4) + blot;
  return value.slice(0, SHOWN_START) + blot + value.slice(-SHOWN_END);
}

/** The text with each secret overwritten, at the same length so that positions in it still hold. */
export async function blotOutSecrets(text: string): Promise<string> {
  let blotted = text;
  const blot = (found: string): string => BLOT.repeat(found.length);
  for (const { value } of await secretsIn(text)) {
    for (const line of value.split('\n').filter((each) => /^\S+$/.test(each.trim()))) {
      // As it stands in the text, where a slash may be escaped.
      const pattern = line.trim().replace(/\W/g, '\\\\*\\$&');
      blotted = blotted.replace(new RegExp(pattern, 'g'), blot);
    }
  }
  // A private key that is cut short is not recognised.
  return blotted.replace(/(?<=BEGIN[A-Z ]*PRIVATE KEY[A-Z ]*-----)[^]*?(?=-----END|$)/g, blot);
}

/** Each title with its masked form. One may have been cut inside a key, whose start no rule recognises. */
export async function maskTitles(titles: readonly string[]): Promise<Map<string, string>> {
  const masked = new Map<string, string>();
  // One scan clears a whole batch, as it nearly always does.
  for (const batch of batchesOf(titles, TITLES_PER_SCAN)) {
    const joined = batch.join('\n');
    const isClear = !joined.includes('PRIVATE KEY') && (await secretsIn(joined)).length === 0;
    for (const title of batch) {
      const blotted = isClear ? title : await blotOutSecrets(title);
      masked.set(
        title,
        blotted.replace(CUT_WORD, BLOT).replace(CUT_KEY, BLOT).replace(/•+/g, BLOT.repeat(8)),
      );
    }
  }
  return masked;
}

import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { uniqueBy } from './collections';

// Import this file only when its work starts: the rules are large.

// Its profiler keeps an entry for every rule of every call, for ever.
secretLintProfiler.mark = () => undefined;

const BLOT = '•';
const SHOWN_START = 6;
const SHOWN_END = 3;
const SHORTEST_HINTED = 30;

/** No rule recognises anything shorter, and most titles have no word this long. */
const MAY_HOLD_SECRET = /\S{16}|PRIVATE KEY/;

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

export async function secretsIn(content: string): Promise<Secret[]> {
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
  for (const { value } of await secretsIn(text))
    blotted = blotted.replaceAll(value, BLOT.repeat(value.length));
  return blotted;
}

/** A title may have been cut inside a key, whose start no rule recognises. */
export async function maskTitle(title: string): Promise<string> {
  if (!MAY_HOLD_SECRET.test(title)) return title;
  return (await blotOutSecrets(title))
    .replace(/(?=[\w+/=-]*\d)[\w+/=-]{16,}…$/, `${BLOT}…`)
    .replace(/(PRIVATE KEY-----).*/, `$1${BLOT}`)
    .replace(/•+/g, BLOT.repeat(8));
}

import { parse as parseLeniently, type ParseError } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { codeOf, isMissing } from './errors';
import { readFileSync } from './fs';
import { valueAt } from './json';
import { NO, unknown, yes, type Look } from './look';
import { statUnlessAbsent } from './presence';

// Other programs' settings. Synchronous, since an agent's stores cannot be opened without them.

/** In TOML, or in JSON with comments. A file with a syntax error is `unknown`. */
export function readSettings(file: string, isToml = file.endsWith('.toml')): Look<unknown> {
  return isToml
    ? read(file, 'TOML', (text) => parseToml(text, { integersAsBigInt: 'asNeeded' }))
    : read(file, 'JSON', parseStrictly);
}

/** For a setting whose default is safe to assume. Like VS Code, it reads on past a syntax error. */
export function settingAt(file: string, ...keys: string[]): unknown {
  const settings = read(file, 'JSON', parseLeniently);
  return settings.is === 'yes' ? valueAt(settings.value, ...keys) : undefined;
}

function read(file: string, format: string, parse: (text: string) => unknown): Look<unknown> {
  try {
    // A pipe would never end.
    if (!statUnlessAbsent(file)?.isFile()) return NO;
    return yes(parse(new TextDecoder().decode(readFileSync(file))));
  } catch (error) {
    // The parser's message quotes the file, which may hold a password.
    const cause = codeOf(error) ?? `it is not valid ${format}`;
    return isMissing(error) ? NO : unknown(`${file} cannot be read (${cause})`);
  }
}

function parseStrictly(text: string): unknown {
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const value: unknown = parseLeniently(text, errors, options);
  if (errors.length > 0) throw new SyntaxError();
  return value;
}

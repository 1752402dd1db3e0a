import fs from 'node:fs';
import { parse as parseJsonWithComments } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { codeOf, isMissing } from './errors';
import { valueAt } from './json';
import { NO, unknown, yes, type Look } from './look';

/**
 * Another program's settings, in TOML or in JSON with comments. Synchronous, since an agent's stores
 * cannot be opened without its settings.
 */
export function readSettings(file: string, isToml = file.endsWith('.toml')): Look<unknown> {
  try {
    // A pipe would never end.
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return NO;
    const text = new TextDecoder().decode(fs.readFileSync(file));
    if (!isToml) return yes(parseJsonWithComments(text));
    return yes(parseToml(text, { integersAsBigInt: 'asNeeded' }));
  } catch (error) {
    // The parser's message quotes the file, which may hold a password.
    const cause = codeOf(error) ?? 'it is not valid TOML';
    return isMissing(error) ? NO : unknown(`${file} cannot be read (${cause})`);
  }
}

/** For a setting whose default is safe to assume when the file cannot be read. */
export function settingAt(file: string, ...keys: string[]): unknown {
  const settings = readSettings(file);
  return settings.is === 'yes' ? valueAt(settings.value, ...keys) : undefined;
}

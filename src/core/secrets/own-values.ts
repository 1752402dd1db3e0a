import { unique } from '../../system/collections';
import { whyTooWeak } from '../../system/secrets/looks';
import { ownSecret, type Secret } from '../../system/secrets/secret';
import { RegistryError } from '../outcomes';

const MOST_VALUES = 1000;
const LONGEST_VALUE = 20_000;

/** Why a value that the person has named is refused, if it is. It never quotes the value. */
export function problemWithValue(value: string): string | undefined {
  if (value.length > LONGEST_VALUE) return `it has over ${LONGEST_VALUE} characters`;
  return whyTooWeak(value);
}

/** Throws if one of them is refused. */
export function ownSecrets(values: readonly string[] = []): Secret[] {
  if (values.length > MOST_VALUES)
    throw new RegistryError('registry/bad-request', `Give at most ${MOST_VALUES} values.`);
  for (const [index, value] of values.entries()) {
    const problem = problemWithValue(value);
    if (problem)
      throw new RegistryError(
        'registry/bad-request',
        `Value ${index + 1} is refused: ${problem}. Nothing was changed.`,
      );
  }
  return unique(values).map(ownSecret);
}

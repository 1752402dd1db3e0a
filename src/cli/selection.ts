import { buffer } from 'node:stream/consumers';
import type { Filter, SessionRef } from '../core/catalog/select';
import { RegistryError } from '../core/outcomes';
import type { Flags, Terminal } from './surroundings';

export const FROM_INPUT = '-';
const LIKE_AN_ID = /^[\w-]{8,}$/;

/** The ids, with those on standard input in place of a `-`. */
export async function withPipedIds(ids: readonly string[], { input }: Terminal): Promise<string[]> {
  const lines = new TextDecoder().decode(await buffer(input)).split(/[\r\n]+/);
  const piped = lines.flatMap(idsOn);
  return ids.flatMap((id) => (id === FROM_INPUT ? piped : id));
}

/** A table is refused whole: a word in one session's title may be the start of another's id. */
function idsOn(line: string): string[] {
  const words = line.split(/\s+/).filter(Boolean);
  if (words.length <= 1 || words.every((word) => LIKE_AN_ID.test(word))) return words;
  const message =
    'Standard input holds more than ids. Give one on each line, as `list --ids` does.';
  throw new RegistryError('registry/bad-request', message);
}

export function filterOf({ agent, project, query, olderThan, newerThan }: Flags): Filter {
  return { agent, project, query, olderThanDays: olderThan, newerThanDays: newerThan };
}

export function refsOf(ids: readonly string[], { agent, project }: Flags): SessionRef[] {
  return ids.map((id) => ({ id, agent, project, prefix: true }));
}

export function onlyRefOf(ids: readonly string[], flags: Flags): SessionRef {
  const [only] = refsOf(ids, flags);
  if (only && ids.length === 1) return only;
  throw new RegistryError('registry/bad-request', `Give one id, not ${ids.length}.`);
}

/** A pipe without ids chooses nothing. It must never come to mean everything. */
export function selectionOf(ids: readonly string[], flags: Flags): SessionRef[] | Filter {
  return ids.length > 0 || flags.piped ? refsOf(ids, flags) : filterOf(flags);
}

import type { PartOf } from '../../model/part';
import { parseJson } from '../../system/json';
import type { JsonDocument } from '../../system/json-document';

// Pointers are members of a JSON document whose value is the key of a record in it.

export interface Pointer {
  /** The keys that lead to it, its own last. */
  place: string[];
  target: string;
}

/** Clears the pointers to these targets, and returns them. */
export function clearPointers(
  document: JsonDocument,
  { at, clear }: PartOf<'record'>['pointers'][number],
  targets: ReadonlySet<string>,
): Pointer[] {
  const cleared: Pointer[] = [];
  const kept = (document.membersAt(at) ?? []).flatMap((member) => {
    const target = parseJson(member.text);
    if (member.key === undefined || typeof target !== 'string' || !targets.has(target))
      return member;
    cleared.push({ place: [...at, member.key], target });
    return clear === 'null' ? { ...member, text: 'null' } : [];
  });
  if (cleared.length > 0) document.setMembersAt(at, kept);
  const nested = kept.flatMap(({ key, text }) =>
    key !== undefined && text.startsWith('{')
      ? clearPointers(document, { at: [...at, key], clear }, targets)
      : [],
  );
  return [...cleared, ...nested];
}

/** Sets a member that is null or missing. One that has since been given a value keeps it. */
export function fillIfEmpty(document: JsonDocument, place: readonly string[], text: string): void {
  const [at, key] = [place.slice(0, -1), place.at(-1)];
  if (key === undefined) return;
  if (!document.membersAt(at)) fillIfEmpty(document, at, '{}');
  const members = document.membersAt(at);
  if (!members || members.some((member) => member.key === undefined)) return;
  const index = members.findLastIndex((member) => member.key === key);
  if (index < 0) document.setMembersAt(at, [...members, { key, text }]);
  else if (members[index]?.text === 'null')
    document.setMembersAt(at, members.with(index, { key, text }));
}

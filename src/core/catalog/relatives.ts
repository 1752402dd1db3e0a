import type { RelatedSession } from '../../model/result';
import { groupBy, unique } from '../../system/collections';
import type { Catalog } from './catalog';
import { factsOf, type Entry } from './entry';

export interface Relative {
  entry: Entry;
  relation: RelatedSession['relation'];
}

/** Builds a function that finds the other sessions that hold some of a session's conversation. */
export function relativeFinder(catalog: Catalog): (entry: Entry) => Relative[] {
  const tagged = [...catalog.live, ...catalog.trashed].flatMap((entry) =>
    tagsOf(entry).map((tag) => ({ tag, entry })),
  );
  const byTag = groupBy(tagged, ({ tag }) => tag);
  return (entry) => {
    const sharing = tagsOf(entry).flatMap((tag) => byTag.get(tag) ?? []);
    return unique(sharing.map((each) => each.entry))
      .filter((other) => !isSameCopy(other, entry))
      .map((other) => ({ entry: other, relation: relationOf(other, entry) }));
  };
}

/** Two sessions are related when they share a tag. */
function tagsOf(entry: Entry): string[] {
  const { agent, sessionId } = entry.session;
  const { lineage, forkedFrom } = factsOf(entry);
  const tags = [`id ${sessionId}`, forkedFrom && `id ${forkedFrom}`, lineage && `start ${lineage}`];
  // A subagent that outlived a vanished session is listed on its own.
  if (entry.tombstone?.trashedBecause)
    tags.push(...entry.tombstone.subagents.map((id) => `id ${id}`));
  return tags.flatMap((tag) => (tag ? `${agent} ${tag}` : []));
}

function isSameCopy({ session: one }: Entry, { session: other }: Entry): boolean {
  return one.sessionId === other.sessionId && one.location === other.location;
}

function relationOf(other: Entry, entry: Entry): RelatedSession['relation'] {
  if (factsOf(other).forkedFrom === entry.session.sessionId) return 'fork';
  return factsOf(entry).forkedFrom === other.session.sessionId ? 'source' : 'copy';
}

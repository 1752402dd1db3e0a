import type { Residue, TrashedSession } from '../../core/agent';
import { groupBy, unique } from '../../system/collections';
import { wordsIn } from '../../system/lines';
import type { Activity, Source } from './activity';

/** A session that is being purged, and what has been found of it so far. */
export interface Purged {
  session: TrashedSession;
  sources: Source[];
  activity: Activity;
  residue: Residue;
}

/** One project folder during a purge. */
export interface Site {
  folder: string;
  purged: Purged[];
  /** Reads the project's other sessions, live and trashed. It is slow, so ask only when in doubt. */
  others: () => Promise<Activity[]>;
}

/** Those of the sessions whose word, by default their id, stands in the file. */
export async function mentionedIn(
  file: string,
  purged: readonly Purged[],
  wordOf = ({ session }: Purged): string => session.sessionId,
): Promise<Purged[]> {
  const found = await wordsIn(file, unique(purged.map(wordOf)));
  return purged.filter((each) => found.has(wordOf(each)));
}

/** Builds a function that finds the sessions that sent any of some texts. */
export function senderFinder(purged: readonly Purged[]): (texts: readonly string[]) => Purged[] {
  const sent = purged.flatMap((by) =>
    [...by.activity.prompts.keys()].map((text) => ({ text, by })),
  );
  const byText = groupBy(sent, ({ text }) => text);
  return (texts) => unique(texts.flatMap((text) => byText.get(text) ?? []).map(({ by }) => by));
}

import { groupBy, unique } from '../../system/collections';
import type { Purged } from '../kit/description';
import type { Actions, Transcript } from './actions';

export interface PurgedActions extends Purged {
  transcripts: Transcript[];
  actions: Actions;
}

/** One project folder during a purge. */
export interface PurgedFolder {
  folder: string;
  purged: PurgedActions[];
  /** Reads the project's other sessions, live and trashed. It is slow, so ask only when in doubt. */
  others: () => Promise<Actions[]>;
}

/** Builds a function that finds the sessions that sent any of some texts. */
export function senderFinder(
  purged: readonly PurgedActions[],
): (texts: readonly string[]) => PurgedActions[] {
  const sent = purged.flatMap((by) => [...by.actions.prompts.keys()].map((text) => ({ text, by })));
  const byText = groupBy(sent, ({ text }) => text);
  return (texts) => unique(texts.flatMap((text) => byText.get(text) ?? []).map(({ by }) => by));
}

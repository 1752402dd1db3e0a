import type { Outcome } from '../../model/result';
import { titleMasker } from '../../system/masking';
import { oneLine } from '../../system/text';
import type { Controls } from '../controls';
import { isDone } from '../outcomes';
import { quotedTitle, withTitles } from '../wording';
import type { Catalog } from './catalog';

/**
 * Has the first question also name the sessions that were refused, so that nobody says yes to a part
 * of a request in the belief that it is the whole.
 */
export function namingRefusals(
  controls: Controls,
  { live, trashed }: Catalog,
  settled: readonly Outcome[],
): Controls {
  const { confirm } = controls;
  let refused = settled.filter((outcome) => !isDone(outcome));
  if (!confirm || refused.length === 0) return controls;
  const titles = new Map(
    [...trashed, ...live].map(({ session }) => [session.sessionId, session.title]),
  );
  const describe = async (outcomes: readonly Outcome[]): Promise<string[]> => {
    const forks = outcomes.flatMap(({ dependents = [] }) => dependents);
    const named = new Map(forks.map((id) => [id, titles.get(id) ?? id]));
    const mask = await titleMasker([
      ...named.values(),
      ...outcomes.flatMap(({ title }) => title ?? []),
    ]);
    const forkTitle = (id: string): string | undefined =>
      named.has(id) ? mask(named.get(id) ?? '') : undefined;
    return outcomes.map(({ title, sessionId, reason = '' }) =>
      oneLine(`${title ? quotedTitle(mask(title)) : sessionId}: ${withTitles(reason, forkTitle)}`),
    );
  };
  return {
    ...controls,
    async confirm(question, signal) {
      const leftOut = await describe(refused);
      refused = [];
      return confirm(leftOut.length > 0 ? { ...question, leftOut } : question, signal);
    },
  };
}

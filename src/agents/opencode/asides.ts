import type { Source } from '../../model/message';
import { textAside } from '../kit/asides';
import type { Aside, Said } from '../kit/description';
import { oncePerStore } from '../kit/stores';
import { historyOf } from './histories';
import { messages } from './reader';
import { partsWithReverted } from './reverts';
import type { OpenCodeSession } from './session';
import { mayNameOutput, nameOf, namesSavedByPart, outputsByName } from './tool-output';

const outputsOf = oncePerStore(outputsByName);

/** Its subagents at any depth, and the files of the output that was cut short in any of them. */
export async function* asides(source: Source<OpenCodeSession>): AsyncGenerator<Aside> {
  const { live, descendants, trashed, sieve } = source;
  // A later session has a lower id.
  const ids = live ? descendants.map(({ sessionId }) => sessionId) : trashed.subagents;
  const subagents = ids.toSorted().reverse();
  for (const id of subagents)
    yield { subagent: id, ids: [id], names: [id], messages: () => messages(source, id) };

  const files = live
    ? await outputsOf(live.store)
    : new Map(trashed.sharedFiles.map((file) => [nameOf(file), file]));
  if (sieve && files.size === 0) return;
  for (const name of await outputNames(source, [source.sessionId, ...subagents])) {
    const file = files.get(name);
    if (file) yield { ids: [name], messages: textAside(file, source.locate(file), sieve).messages };
    else if (!sieve) yield { ids: [name], messages: missingOutput };
  }
}

async function outputNames(source: Source<OpenCodeSession>, ids: string[]): Promise<Set<string>> {
  const names = new Set<string>();
  for (const id of ids) {
    for await (const { part } of partsWithReverted(await historyOf(source, id), mayNameOutput))
      for (const name of namesSavedByPart(part)) names.add(name);
  }
  return names;
}

async function* missingOutput(): AsyncGenerator<Said> {
  yield { role: 'note', text: '[Left out: the whole output, whose file is gone.]' };
}

import type { Redaction } from '../../model/agent';
import { uniqueBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { entryAt } from '../../system/files';
import type { ValueFinder } from '../../system/secrets/value-finder';
import { agentOf, type Context } from '../context';
import { remnantsOf } from '../parts/overwrite';
import { fileOf } from '../parts/overwrite/visitor';
import { LINKED } from '../parts/remaining';
import { applyRewrite, type Unfinished } from './finish';
import { redactCopy } from './in-copies';
import { newRewrite, recordRewrite, type JournalPlace, type Rewrite } from './journal';
import type { Redacting } from './plan-redaction';

/** Under the lock. The copies go first: only the values can redact those, and the journal has none. */
export async function applyRedaction(
  context: Context,
  planned: readonly Redacting[],
  finder: ValueFinder,
): Promise<{ id: string; unfinished: Unfinished }> {
  const rewrite = rewriteFor(context, planned);
  // After a crash, this has the unpacked copy removed.
  if (planned.some(({ copies }) => copies.length > 0))
    await recordRewrite(context, newRewrite(context, { id: rewrite.id }));
  for (const { session, copies, places, remaining } of planned) {
    for (const name of copies) {
      await redactCopy(
        context,
        name,
        finder,
        agentOf(context, session.agent)?.can.redact as Redaction,
      ).catch((error: unknown) =>
        remaining.push({
          path: context.copies.folderOf(name),
          why: `Its safety copy could not be changed: ${messageOf(error)}`,
        }),
      );
    }
    for (const place of places.filter(({ patches }) => patches.length > 0))
      if (((await entryAt(fileOf(place)))?.nlink ?? 0) > 1)
        remaining.push({ path: fileOf(place), why: LINKED });
  }
  await recordRewrite(context, rewrite);
  return { id: rewrite.id, unfinished: await applyRewrite(context, rewrite) };
}

function rewriteFor(context: Context, planned: readonly Redacting[]): Rewrite {
  const [places, remnants]: [JournalPlace[], JournalPlace[]] = [[], []];
  for (const { session, places: own } of planned) {
    const { agent } = session;
    for (const { part, savedAt, patches } of own)
      if (patches.length > 0) places.push({ agent, part, savedAt });
    // Also where no row has a value now: one that the agent has since rewritten may have had it.
    for (const part of remnantsOf(own.filter(({ error }) => !error)))
      remnants.push({ agent, part });
  }
  const patches = planned.flatMap((each) => each.places.flatMap((place) => place.patches));
  return newRewrite(context, {
    places,
    patches: uniqueBy(patches, ({ digest }) => digest),
    remnants: uniqueBy(remnants, fileOf),
  });
}

import type { Redaction } from '../../model/agent';
import type { Outcome, Remaining } from '../../model/result';
import { uniqueBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { entryAt } from '../../system/files';
import type { ValueFinder } from '../../system/secrets/value-finder';
import { agentOf, type Context } from '../context';
import { failed, outcomeOf } from '../outcomes';
import { remnantsOf } from '../parts/overwrite';
import { fileOf } from '../parts/overwrite/visitor';
import type { SecretTraces } from '../secrets/trace';
import { ROTATE } from '../wording';
import { applyRewrite, type Unfinished } from './finish';
import { redactCopy } from './in-copies';
import { newRewrite, recordRewrite, type JournalPlace, type Rewrite } from './journal';
import type { Redacting } from './plan-redaction';

const LINKED = 'It had another hard link, which still has the old text.';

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

/** Says what was done to a session, and names every place in which one of its secrets still stands or may. */
export function outcomeOfRedaction(
  { session, places, main, remaining }: Redacting,
  unfinished: Unfinished,
  { traces, unsearched, cancelled }: SecretTraces,
  home: string,
): Outcome {
  const { secrets = [], fileBackups } = session;
  const files = new Set(places.map(fileOf));
  const waiting = [...unfinished].flatMap(([path, why]) =>
    files.has(path) ? { path, why: `Will be retried: ${why}` } : [],
  );
  const stuck = main.find(
    (file) => unfinished.has(file) && traces.some(({ path }) => path === file),
  );
  const whyLeft = new Map(
    places.map((place) => [
      fileOf(place),
      place.error ? `It could not be changed: ${messageOf(place.error)}` : place.whyLeft,
    ]),
  );
  const standing = traces.flatMap(({ path, sessionId, secrets: held }): Remaining[] => {
    const own = held.filter((masked) => secrets.some((secret) => secret.masked === masked));
    const holder =
      sessionId === undefined || sessionId === session.sessionId
        ? 'It'
        : `The session ${sessionId}`;
    return own.length > 0
      ? [
          {
            path,
            why: [`${holder} still holds ${own.join(', ')}.`, whyLeft.get(path)]
              .filter(Boolean)
              .join(' '),
          },
        ]
      : [];
  });
  const unread = places.flatMap((place) =>
    place.error ? { path: fileOf(place), why: whyLeft.get(fileOf(place)) ?? '' } : [],
  );
  const stopped = cancelled
    ? [{ path: home, why: 'The search for other places was cancelled.' }]
    : [];
  const rest = {
    remaining: uniqueBy(
      [...waiting, ...standing, ...unread, ...remaining, ...unsearched, ...stopped],
      ({ path, why }) => path + why,
    ),
    cleanupPending: waiting.length > 0,
  };
  if (stuck)
    return {
      ...failed(session, 'session/rewrite-failed', `${unfinished.get(stuck)}. ${ROTATE}`),
      ...rest,
    };
  return {
    ...outcomeOf(session, 'redacted'),
    secrets,
    places: session.places,
    fileBackups,
    reason: ROTATE,
    ...rest,
  };
}

// A change brings its own sessions' safety copies up to date, since the next pass may be far off.
import type { Outcome, Session } from '../../model/result';
import { sum } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { idKey, type LiveEntry } from '../catalog/entry';
import type { Context } from '../context';
import { copyNameOf } from '../trash/safety-copies';
import { protectSessions } from './protect';

// More is left to the next pass, so that the change stays quick.
const MOST_BYTES = 100e6;
const MOST_RESTORED = 100;

/** Makes or removes the copies, and sets each session's `protected`. */
export async function protectAtOnce(context: Context, sessions: readonly Session[]): Promise<void> {
  const keys = new Set(sessions.map(idKey));
  const copies = await updateCopies(context, ({ session }) => keys.has(idKey(session)));
  if (!copies) return;
  for (const session of sessions) {
    if (copies.has(copyNameOf(session))) session.protected = true;
    else delete session.protected;
  }
}

/** A session has no copy while it is in the trash. After a large restore, only the pinned get one here. */
export async function protectRestored(
  context: Context,
  outcomes: readonly Outcome[],
): Promise<void> {
  const restored = outcomes.filter(({ outcome }) => outcome === 'restored');
  if (restored.length === 0) return;
  const keys = new Set(restored.map(({ agent = '', sessionId }) => idKey({ agent, sessionId })));
  const isSmall =
    restored.length <= MOST_RESTORED && sum(restored.map(({ bytes }) => bytes ?? 0)) <= MOST_BYTES;
  await updateCopies(
    context,
    ({ session, hasPinnedSubagent }) =>
      keys.has(idKey(session)) && (isSmall || Boolean(session.pinned ?? hasPinnedSubagent)),
  );
}

/** Resolves to the names of all whole copies, unless it failed. That does not fail the change. */
async function updateCopies(
  context: Context,
  isChanged: (entry: LiveEntry) => boolean,
): Promise<ReadonlySet<string> | undefined> {
  const isIncluded = (entry: LiveEntry): boolean =>
    entry.session.bytes <= MOST_BYTES &&
    (isChanged(entry) || context.config.safetyNet === 'pinned');
  try {
    await protectSessions(context, {}, {}, isIncluded);
    return (await context.copies.names()).whole;
  } catch (error) {
    context.log('warn', `The safety copies were not updated: ${messageOf(error)}`);
    return undefined;
  }
}

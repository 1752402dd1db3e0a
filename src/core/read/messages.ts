import type { Message, Source } from '../../model/message';
import type { StoredSession } from '../../model/session';
import type { Sieve } from '../../system/sift';
import type { Entry, LiveEntry } from '../catalog/entry';
import { agentOf, type Context } from '../context';
import { RegistryError } from '../outcomes';
import { isOwnFile } from '../parts/traits';
import { Payload } from '../trash/payload';

export function liveSource(
  { stored, descendants, leftovers }: LiveEntry,
  sieve?: Sieve,
): Source & { live: StoredSession } {
  const live = leftovers?.session ?? stored;
  const { sessionId, location } = live;
  const moved = leftovers?.footprint.parts.filter(isOwnFile).find(({ foundAt }) => foundAt);
  const locate = (original: string): string =>
    (original === moved?.path && moved.foundAt) || original;
  return { sessionId, location, live, descendants, sieve, locate };
}

async function sourceOf(context: Context, entry: Entry, sieve?: Sieve): Promise<Source> {
  if (entry.stored) return liveSource(entry, sieve);
  const payload = new Payload(entry.tombstone);
  await payload.assertReachable(context.env);
  const manifest = await payload.readManifest();
  if (!manifest)
    throw new RegistryError('session/restore-missing', `${payload.folder} cannot be read.`);
  const trashed = payload.expose(manifest);
  const { sessionId, location } = trashed;
  return { sessionId, location, trashed, sieve, locate: (original) => trashed.locate(original) };
}

/** A session's conversation. With `everything`, its subagents' and its tool output files follow. */
export async function* messagesOf(
  context: Context,
  entry: Entry,
  { everything = false, sieve }: { everything?: boolean; sieve?: Sieve } = {},
): AsyncGenerator<Message> {
  const agent = agentOf(context, entry.session.agent);
  if (!agent) throw new Error(`This release does not know the agent ${entry.session.agentName}`);
  yield* agent.messages(await sourceOf(context, entry, sieve), everything);
}

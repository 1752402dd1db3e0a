import type { Agent } from '../../model/agent';
import type { Addressed, Conversation, Message, Source } from '../../model/message';
import type { StoredSession } from '../../model/session';
import { sha256 } from '../../system/files';
import type { Sieve } from '../../system/sift';
import type { Entry, LiveEntry } from '../catalog/entry';
import { locateOne, type SessionRef } from '../catalog/select';
import { agentOf, type Context } from '../context';
import { RegistryError } from '../outcomes';
import { isOwnFile } from '../parts/traits';
import { exposeReadable, Payload } from '../trash/payload';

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
  const inTrash: Source['inTrash'] = async (id) =>
    exposeReadable(
      (await context.tombstones.read()).tombstones.filter(
        ({ agent, sessionId }) => agent === entry.session.agent && sessionId === id,
      ),
    );
  if (entry.stored) return { ...liveSource(entry, sieve), inTrash };
  const payload = new Payload(entry.tombstone);
  await payload.assertReachable(context.env);
  const manifest = await payload.readManifest();
  if (!manifest)
    throw new RegistryError('session/restore-missing', `${payload.folder} cannot be read.`);
  const trashed = payload.expose(manifest);
  const { sessionId, location } = trashed;
  return {
    sessionId,
    location,
    trashed,
    sieve,
    inTrash,
    locate: (original) => trashed.locate(original),
  };
}

function agentFor(context: Context, { session }: Entry): Agent {
  const agent = agentOf(context, session.agent);
  if (!agent) throw new Error(`This release does not know the agent ${session.agentName}`);
  return agent;
}

export async function conversationOf(
  context: Context,
  entry: Entry,
  manner: Pick<Source, 'signal' | 'isBrowsed'>,
): Promise<Conversation> {
  return agentFor(context, entry).conversation({ ...(await sourceOf(context, entry)), ...manner });
}

/** A session's conversation, for a reader who waits for a part of it. */
export async function browse(
  context: Context,
  ref: SessionRef,
  signal?: AbortSignal,
): Promise<{ entry: Entry; conversation: Conversation }> {
  const { entry } = await locateOne(context, ref, { orLeftovers: true });
  return { entry, conversation: await conversationOf(context, entry, { signal, isBrowsed: true }) };
}

export async function* everyMessage(conversation: Conversation): AsyncGenerator<Addressed> {
  yield* conversation.from(0);
  yield* conversation.appendix();
}

/** A session's messages in any order, without most of those that the sieve rejects. */
export async function* siftMessages(
  context: Context,
  entry: Entry,
  sieve?: Sieve,
): AsyncGenerator<Message> {
  yield* agentFor(context, entry).sift(await sourceOf(context, entry, sieve));
}

/** Tells a message from the others of its session, and holds none of its text. */
export function digestOf({ text }: Message): string {
  return sha256(text).slice(0, 12);
}

import type { Entry } from './entry';
import { agentOf, type Context } from './context';
import type { Message, Source } from './conversation';
import { RegistryError } from './outcomes';
import type { Sieve } from '../system/sift';
import { Payload } from './trash/payload';

async function sourceOf(entry: Entry, sieve?: Sieve): Promise<Source> {
  if (entry.stored) {
    const { stored: live, descendants } = entry;
    const { sessionId, location } = live;
    return { sessionId, location, live, descendants, sieve, locate: (original) => original };
  }
  const payload = new Payload(entry.tombstone);
  await payload.assertReachable();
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
  const source = await sourceOf(entry, sieve);
  for await (const message of agent.messages?.(source) ?? []) {
    if (message.text !== '' || message.role === 'tool-call') yield message;
  }
  if (everything && agent.sideMessages) yield* agent.sideMessages(source);
}

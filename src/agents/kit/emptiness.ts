import type { Source } from '../../model/message';
import type { Part } from '../../model/part';
import type { AgentDescription, SessionIn } from './description';

/** Whether a session with an empty transcript has subagent work, output or whatever its agent adds. */
export async function holdsWork<S extends SessionIn>(
  description: AgentDescription<S>,
  source: Source<S> & { live: S },
  parts: readonly Part[],
): Promise<boolean> {
  for await (const { text } of description.sideMessages(source)) if (text.trim()) return true;
  return (await description.holdsWork?.(source.live, parts)) ?? false;
}

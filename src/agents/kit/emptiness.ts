import type { Source, Trail } from '../../model/message';
import type { Part } from '../../model/part';
import type { AgentDescription, SessionIn } from './description';

/** Whether a session with an empty transcript has subagent work, output or whatever its agent adds. */
export async function holdsWork<S extends SessionIn>(
  description: AgentDescription<S>,
  source: Source<S> & { live: S },
  parts: readonly Part[],
): Promise<boolean> {
  const trail: Trail = { start: 0, horizon: Infinity, offset: 0, damaged: 0 };
  for await (const aside of description.asides({ ...source, trail }))
    for await (const { text } of aside.messages()) if (text.trim()) return true;
  if (trail.damaged > 0) return true;
  return (await description.holdsWork?.(source.live, parts)) ?? false;
}

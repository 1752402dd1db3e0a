import path from 'node:path';
import type { Source } from '../../model/message';
import { textAside } from '../kit/asides';
import type { Said } from '../kit/description';
import type { ClaudeSession } from './list';
import { projectsIndexOf } from './store-index';
import { outputKey, outputNoticedIn, outputsIn } from './tool-output';

/** Adds the long output that a fork's messages point at in its source's folders. */
export async function* withInheritedOutput(
  source: Source<ClaudeSession>,
  messages: AsyncIterable<Said>,
): AsyncGenerator<Said> {
  const byOwner = new Map<string, Map<string, string>>();
  const given = new Set<string>();
  for await (const said of messages) {
    yield said;
    const key = said.role === 'tool-result' ? outputNoticedIn(said.text) : undefined;
    const [owner, , name = ''] = key?.split('/') ?? [];
    if (!key || !owner || owner === source.sessionId || given.has(key)) continue;
    given.add(key);
    if (!byOwner.has(owner)) byOwner.set(owner, await outputsOf(source, owner));
    const file = byOwner.get(owner)?.get(key);
    const text = `[Left out: ${name}, which belongs to the session ${owner}.]`;
    if (file === undefined)
      yield { ...said, role: 'note', text, callId: undefined, images: undefined };
    for await (const { text } of textAside(name, file, source.sieve).messages())
      yield { ...said, text, images: undefined };
  }
}

/** Where each output of another session is now, by its key. */
async function outputsOf(
  { live, location, inTrash }: Source<ClaudeSession>,
  owner: string,
): Promise<Map<string, string>> {
  const outputs = new Map<string, string>();
  const add = async (now: string, original = now): Promise<void> => {
    if (path.basename(original) !== owner) return;
    for (const file of await outputsIn(path.basename(now), [now]))
      outputs.set(outputKey(path.join(original, path.relative(now, file))) ?? '', file);
  };
  for (const trashed of (await inTrash?.(owner)) ?? []) {
    for (const original of trashed.ownFiles) {
      const now = trashed.locate(original);
      if (now !== undefined) await add(now, original);
    }
  }
  const inStore = live
    ? (await projectsIndexOf(live.store)).inProjects.get(owner)
    : [path.join(path.dirname(location), owner)];
  for (const side of inStore ?? []) await add(side);
  return outputs;
}

import path from 'node:path';
import type { Source } from '../../model/message';
import { entryAt } from '../../system/files';
import { textAside } from '../kit/asides';
import type { Said } from '../kit/description';
import type { ClaudeSession } from './list';
import { projectsIndexOf } from './store-index';
import { pointersOf } from './tool-output';

/** Adds the long output that a fork's messages point at in its source's folders. */
export async function* withInheritedOutput(
  { sessionId, location, live, sieve }: Source<ClaudeSession>,
  messages: AsyncIterable<Said>,
): AsyncGenerator<Said> {
  const given = new Set<string>();
  for await (const said of messages) {
    yield said;
    if (said.role !== 'tool-result') continue;
    for (const { owner, folder, name } of pointersOf(said.text)) {
      if (owner === sessionId) continue;
      const sides = live
        ? ((await projectsIndexOf(live.store)).inProjects.get(owner) ?? [])
        : [path.join(path.dirname(location), owner)];
      for (const side of sides.filter((each) => path.basename(each) === owner)) {
        const file = path.join(side, folder, name);
        if (given.has(file) || !(await entryAt(file))?.isFile()) continue;
        given.add(file);
        for await (const { text } of textAside(file, file, sieve).messages())
          yield { ...said, text, images: undefined };
      }
    }
  }
}

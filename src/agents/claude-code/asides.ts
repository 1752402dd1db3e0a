import path from 'node:path';
import type { Source } from '../../model/message';
import { readJson } from '../../system/files';
import { textAt } from '../../system/json';
import { filesBelow } from '../../system/trees';
import { textAsidesIn } from '../kit/asides';
import type { Aside } from '../kit/description';
import { trashedFiles } from '../kit/messages';
import type { ClaudeSession } from './list';
import { messagesIn } from './messages';
import { storeOf } from './places';
import { projectsIndexOf } from './store-index';
import { OUTPUT_FOLDERS } from './tool-output';

/** Its subagents' transcripts, and the tool output that was too long for a transcript. */
export async function* asides(source: Source<ClaudeSession>): AsyncGenerator<Aside> {
  const { sessionId, location, live, trashed, sieve } = source;
  const paths = live
    ? ((await projectsIndexOf(live.store)).inProjects.get(sessionId) ?? [])
    : trashedFiles(trashed);
  for (const each of paths) {
    if (each === location) continue;
    if (/^agent-.*\.jsonl$/.test(path.basename(each)))
      yield await subagentIn(source, each, source.locate(each));
    // In the temp folder `tasks` is shell output. The store's own is the to-do list.
    if (path.dirname(each) === path.join(storeOf(location), 'tasks')) continue;
    // A folder that holds a fork's tool output goes to the trash in pieces.
    const inside = (name: string): string | undefined => {
      if (path.basename(each) === sessionId) return source.locate(path.join(each, name));
      const isPiece = (each + path.sep).includes(path.join(sessionId, name, path.sep));
      return isPiece ? source.locate(each) : undefined;
    };
    for await (const file of filesBelow(inside('subagents')))
      if (file.endsWith('.jsonl')) yield await subagentIn(source, file, file);
    for (const name of OUTPUT_FOLDERS) yield* textAsidesIn(each, inside(name), sieve);
  }
}

export async function soleFileOf(session: ClaudeSession): Promise<string | undefined> {
  const paths = (await projectsIndexOf(session.store)).inProjects.get(session.sessionId) ?? [];
  return paths.every((each) => each === session.location) ? session.location : undefined;
}

/** The file beside its transcript names the call that began it. Without that, the call's result names it. */
async function subagentIn(
  source: Source,
  original: string,
  file: string | undefined,
): Promise<Aside> {
  const subagent = path.basename(original, '.jsonl');
  const id = subagent.replace(/^agent-/, '');
  const facts =
    source.sieve || !file ? undefined : await readJson(file.replace(/\.jsonl$/, '.meta.json'));
  const callId = textAt(facts, 'toolUseId');
  return { subagent, ids: callId ? [callId, id] : [id], messages: () => messagesIn(source, file) };
}

import path from 'node:path';
import { readJson } from '../../system/files';
import { listAt, textAt } from '../../system/json';
import type { Purged, TraceRule } from '../kit/description';
import { purgedFile } from '../kit/footprints';
import { ANY_NAME, mentionedIn } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import type { Actions } from './actions';
import { textsOf } from './messages';
import { senderFinder, type PurgedFolder } from './purged';

const SAVED_CHAT = /^checkpoint-(.+)\.json$/;

/** The texts that the person sent in a history, as the model's API has it. */
export function promptsInHistory(history: readonly unknown[]): string[] {
  return history
    .filter((turn) => textAt(turn, 'role') === 'user')
    .flatMap((turn) => textsOf(listAt(turn, 'parts')));
}

/**
 * `/chat save` writes a conversation with no id, under a tag that any session may take over. It is a
 * session's own if that saved the tag, sent all its prompts, and no other session holds them all.
 */
export function savedChats({ folder, purged, others }: PurgedFolder): TraceRule {
  const sendersOf = senderFinder(purged);
  return eachFileIn(folder, SAVED_CHAT, async (file) => {
    const tag = tagOf(file);
    const saved = await readJson(file);
    const prompts = promptsInHistory(Array.isArray(saved) ? saved : listAt(saved, 'history'));
    const holdsAll = (actions: Actions): boolean =>
      prompts.length > 0 && prompts.every((prompt) => actions.prompts.has(prompt));
    const savers = purged.filter(({ actions }) => actions.tags.has(tag));
    const owner = savers.find(({ actions }) => holdsAll(actions));
    if (owner && !(await others()).some(holdsAll)) return owner.remove(purgedFile(file));
    const why = `This saved chat may hold its conversation. To remove it: /chat delete ${tag}`;
    for (const session of prompts.length > 0 ? sendersOf(prompts) : savers)
      session.leave(file, why);
  });
}

function tagOf(file: string): string {
  const encoded = SAVED_CHAT.exec(path.basename(file))?.[1] ?? '';
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded; // Older releases did not encode it.
  }
}

/** With checkpointing on, the whole history is saved before each edit, with the prompt's id. */
export function editCheckpoints({ folder, purged }: PurgedFolder): TraceRule {
  const sendersOf = senderFinder(purged);
  const markOf = ({ sessionId }: Purged): string => `"messageId": "${sessionId}########`;
  return eachFileIn(path.join(folder, 'checkpoints'), ANY_NAME, async (file) => {
    const owners = await mentionedIn(file, purged, (session) => [markOf(session)]);
    for (const owner of owners) owner.remove(purgedFile(file, markOf(owner)));
    if (owners.length > 0) return;
    const prompts = promptsInHistory(listAt(await readJson(file), 'clientHistory'));
    for (const session of sendersOf(prompts))
      session.leave(file, 'This checkpoint may hold its conversation.');
  });
}

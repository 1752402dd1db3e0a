import path from 'node:path';
import { filesIn, readJson } from '../../system/files';
import { listAt, textAt } from '../../system/json';
import type { Activity } from './activity';
import { textsOf } from './messages';
import { mentionedIn, senderFinder, type Purged, type Site } from './purged';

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
export async function addSavedChats({ folder, purged, others }: Site): Promise<void> {
  const sendersOf = senderFinder(purged);
  for (const file of await filesIn(folder)) {
    const tag = tagOf(file);
    if (tag === undefined) continue;
    const saved = await readJson(file);
    const prompts = promptsInHistory(Array.isArray(saved) ? saved : listAt(saved, 'history'));
    const holdsAll = (activity: Activity): boolean =>
      prompts.length > 0 && prompts.every((prompt) => activity.prompts.has(prompt));
    const savers = purged.filter(({ activity }) => activity.tags.has(tag));
    const owner = savers.find(({ activity }) => holdsAll(activity));
    if (owner && !(await others()).some(holdsAll)) {
      owner.residue.parts.push({ kind: 'leftover', path: file });
      continue;
    }
    const why = `This saved chat may hold its conversation. To remove it: /chat delete ${tag}`;
    for (const { residue } of prompts.length > 0 ? sendersOf(prompts) : savers)
      residue.remaining.push({ path: file, why });
  }
}

function tagOf(file: string): string | undefined {
  const encoded = /^checkpoint-(.+)\.json$/.exec(path.basename(file))?.[1];
  try {
    return encoded && decodeURIComponent(encoded);
  } catch {
    return encoded; // Older releases did not encode it.
  }
}

/** With checkpointing on, the whole history is saved before each edit, with the prompt's id. */
export async function addEditCheckpoints({ folder, purged }: Site): Promise<void> {
  const sendersOf = senderFinder(purged);
  const markOf = ({ session }: Purged): string => `"messageId": "${session.sessionId}########`;
  for (const file of await filesIn(path.join(folder, 'checkpoints'))) {
    const owners = await mentionedIn(file, purged, markOf);
    for (const owner of owners)
      owner.residue.parts.push({ kind: 'leftover', path: file, holding: markOf(owner) });
    if (owners.length > 0) continue;
    const prompts = promptsInHistory(listAt(await readJson(file), 'clientHistory'));
    for (const { residue } of sendersOf(prompts))
      residue.remaining.push({ path: file, why: 'This checkpoint may hold its conversation.' });
  }
}

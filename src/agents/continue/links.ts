import type { Survivors } from '../../model/session';
import { textAt } from '../../system/json';
import type { SessionIn } from '../kit/description';
import { documentIn } from '../kit/document';
import { itemsIn, saidIn } from './messages';

/** What ties a session to the records that have no session id. */
export interface Links {
  /** What was typed, as the input history of `cn` would have it. */
  inputs: string[];
  callIds: string[];
  /** The starts of its prompts and of its tools' arguments. */
  words: string[];
  /** False if its file is gone or damaged, or `cn` has replaced its start with a summary. */
  isWhole: boolean;
}

export async function readLinks(file: string | undefined): Promise<Links> {
  const links: Links = { inputs: [], callIds: [], words: [], isWhole: false };
  for await (const record of file ? documentIn({}, file) : []) {
    const [items, title] = [itemsIn(record), textAt(record, 'title')];
    links.isWhole = 'history' in record && !textAt(items[0], 'conversationSummary');
    if (title) links.inputs.push(`/title ${title}`);
    for (const { role, text, callId } of items.flatMap(saidIn)) {
      if (role === 'user') links.inputs.push(text);
      else if (role !== 'tool-call') continue;
      const argument = callId ? text.replace(/^\w+: /, '') : text;
      if (callId?.startsWith('shell-')) links.inputs.push(`!${argument}`);
      if (callId) links.callIds.push(callId);
      // Fewer characters would be found in any log, and those left out are escaped there.
      links.words.push(...(/[^\s"\\][^\n"\\]{7,39}/.exec(argument) ?? []));
    }
  }
  return links;
}

type Keys = Record<'inputs' | 'callIds', string[]>;

/** Those of the keys that a session which the purge leaves has too. With none, it reads no session. */
export async function keptAmong(
  survivors: Survivors<SessionIn>,
  keys: Keys,
): Promise<Record<keyof Keys, Set<string>>> {
  const kept = { inputs: new Set<string>(), callIds: new Set<string>() };
  const [inputs, callIds] = [new Set(keys.inputs), new Set(keys.callIds)];
  if (inputs.size + callIds.size === 0) return kept;
  const trashed = (await survivors.trashed()).map((each) => each.locate(each.location));
  for (const file of [...survivors.live.map(({ location }) => location), ...trashed]) {
    const links = await readLinks(file);
    for (const key of links.inputs.map(inputKey)) if (inputs.has(key)) kept.inputs.add(key);
    for (const id of links.callIds) if (callIds.has(id)) kept.callIds.add(id);
  }
  return kept;
}

/** Equal for what was typed and for what the session has made of it. */
export const inputKey = (text: string): string =>
  text.replace(/^\/rename /, '/title ').replace(/\[image(?: #\d+)?\]|\s/gi, '');

import type { Message, StoredImage } from '../../model/message';
import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import { inlineImage } from '../kit/messages';

// Codex speaks to the model in the person's role too, and its apps put context before a request.

/** Instructions and settings, which every thread begins with. */
export const SET_UP_TEXT =
  /^\s*(?:<(?:environment_context|user_instructions|recommended_plugins)>|# AGENTS\.md instructions)/;
export const SUMMARY_PREFACE = /^Another language model started to solve this problem.*\n/;
const TAGGED =
  /^\s*<(?:user_shell_command|user_action|turn_aborted|subagent_notification|skill|hook_prompt|goal_context|codex_internal_context)[ >]/;
const WARNING =
  /^Warning: (?:apply_patch was requested via|The maximum number of unified exec|Your account was flagged)/;
const IMAGE_TAG = /^<(?:image(?: name=.*)?|\/image)>$/;
const APP_CONTEXT =
  /^\s*(?:# (?:Context from my IDE setup|Files mentioned by the user|Response annotations):|<in-app-browser-context[ >])/;
/** The last one counts, since a selection in the editor may quote it. */
const REQUEST = /^([\s\S]*\n)?## My request( for Codex)?:[ \r]*(?:\n|$)/;

export interface Content {
  text: string;
  images: StoredImage[];
}

export interface Prompt {
  /** Most releases log a prompt as an item for the model, and again as an event. The first had no events. */
  loggedAs: 'item' | 'event';
  /** With the context that an app has put before them. */
  words: string;
  /** What was sent with them. */
  media: Content;
}

/** A record's kind and content. Until September 2025 an item had no envelope. */
export function opened(record: JsonObject): { type: unknown; payload: unknown } {
  const { type, payload } = record;
  return payload === undefined ? { type: 'response_item', payload: record } : { type, payload };
}

export function promptOf(record: JsonObject): Prompt | undefined {
  const { type, payload } = opened(record);
  if (type === 'response_item' && textAt(payload, 'role') === 'user') {
    const blocks = listAt(payload, 'content').filter((_, index) => !isInjected(payload, index));
    return blocks.length > 0 ? promptIn('item', blocks) : undefined;
  }
  if (type !== 'event_msg') return undefined;
  if (textAt(payload, 'item', 'type') === 'UserMessage')
    return promptIn('event', listAt(payload, 'item', 'content'));
  // Some releases logged their set-up as events too, of another `kind`.
  if (
    textAt(payload, 'type') !== 'user_message' ||
    (textAt(payload, 'kind') ?? 'plain') !== 'plain'
  )
    return undefined;
  const images = [...listAt(payload, 'images'), ...listAt(payload, 'local_images')];
  return promptIn('event', [
    { text: textAt(payload, 'message') },
    ...images.map((image_url) => ({ type: 'image', image_url })),
  ]);
}

function promptIn(loggedAs: Prompt['loggedAs'], blocks: readonly unknown[]): Prompt {
  const media = contentOf(blocks.filter((block) => textAt(block, 'text') === undefined));
  const words = blocks
    .flatMap((block) => textAt(block, 'text') ?? [])
    .filter((text) => media.text === '' || !IMAGE_TAG.test(text));
  return { loggedAs, words: words.join('\n'), media };
}

/** Whether Codex wrote this block of an item in the person's role. Newer releases say so. */
export function isInjected(item: unknown, index: number): boolean {
  const kind = listAt(annotationsOf(item), 'content_item_kinds')[index];
  if (typeof kind === 'string' && kind !== 'unknown') return !kind.startsWith('user.');
  const text = textAt(listAt(item, 'content')[index], 'text') ?? '';
  return [SET_UP_TEXT, SUMMARY_PREFACE, TAGGED, WARNING].some((start) => start.test(text));
}

export function annotationsOf(item: unknown): unknown {
  return valueAt(item, 'internal_chat_message_metadata_passthrough');
}

/** Builds a function that is given each record in turn, and returns its prompt unless that is a copy. */
export function newPromptFinder(): (record: JsonObject) => Prompt | undefined {
  const squashed = ({ words }: Prompt): string => words.replace(/\s/g, '');
  let single: Prompt | undefined;
  return (record) => {
    const prompt = promptOf(record);
    if (!prompt) {
      const { type, payload } = opened(record);
      const isContext = ['user', 'developer'].includes(textAt(payload, 'role') ?? '');
      if (type === 'response_item' && !isContext) single = undefined;
      return undefined;
    }
    const isCopy =
      single && single.loggedAs !== prompt.loggedAs && squashed(single).endsWith(squashed(prompt));
    return (single = isCopy ? undefined : prompt);
  };
}

/** Splits what the person typed from what the IDE extension or the desktop app put before it. */
export function requestIn(words: string): { context?: string; typed: string } {
  const [heading, before = '', isNamed] = REQUEST.exec(words) ?? [];
  const hasContext = APP_CONTEXT.test(words);
  if (heading !== undefined && (hasContext || (isNamed && /^\s*(?:# |$)/.test(before))))
    return { context: before.trim(), typed: words.slice(heading.length).replace(/\r?\n$/, '') };
  return hasContext ? { context: words.trim(), typed: '' } : { typed: words };
}

export function voicesIn(words: string, media?: Content): Message[] {
  const { context, typed } = requestIn(words);
  const text = [typed, media?.text].filter(Boolean).join('\n');
  const prompt: Message = { role: 'user', text, images: media?.images };
  return context ? [{ role: 'note', text: context }, prompt] : [prompt];
}

/** What is not text is marked in its place. */
export function contentOf(blocks: readonly unknown[]): Content {
  const markOf = (block: unknown): string | [] => {
    const [kind] = /image|audio|encrypted/.exec(textAt(block, 'type')?.toLowerCase() ?? '') ?? [];
    return kind ? `[${kind}]` : [];
  };
  return {
    text: blocks.flatMap((block) => textAt(block, 'text') ?? markOf(block)).join('\n'),
    images: blocks.flatMap((block) => inlineImage(textAt(block, 'image_url'))),
  };
}

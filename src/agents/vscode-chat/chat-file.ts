import { sha256 } from '../../system/files';
import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { LONGEST_TITLE } from '../kit/scan';
import { changesIn } from './changes';

/** Nearly all of a log is changes to responses, which need not be parsed. */
const IRRELEVANT = /^\{"kind":[123],"k":\["requests",\d+,"(?!message")/;

export const NEWEST_FORMAT = 3;

export interface ChatFacts {
  title?: string;
  /** When it was last asked something, or else created. */
  time?: number;
  lineage?: string;
  branch?: string;
  version?: number;
  empty: boolean;
  /** All of its log was read, and it never had a request, nor a draft or an attachment. */
  untouched?: boolean;
}

/** Replays a chat's log, keeping only what a listing shows. */
export async function readFacts(file: string): Promise<ChatFacts> {
  let facts: ChatFacts = { empty: true };
  let customTitle: string | undefined;
  const append = (requests: unknown[]): void => {
    if (facts.empty && requests.length > 0) {
      const [text, asked] = [promptOf(requests[0]), timeAt(requests[0], 'timestamp')];
      const lineage = text && asked ? sha256(`${asked} ${text}`) : undefined;
      facts = { ...facts, empty: false, title: titleOf(text), lineage };
    }
    facts.time = timeAt(requests.at(-1), 'timestamp') ?? facts.time;
  };
  let untouched: boolean | undefined;
  let branch: string | undefined;
  let draft: string | undefined;
  for await (const change of changesIn(file, IRRELEVANT)) {
    const { kind, k, v, i } = change;
    untouched = (untouched ?? kind === 0) && asksNothing(change) && !attaches(change);
    draft = draftAfter(change, draft);
    const key = Array.isArray(k) ? k.join('.') : undefined;
    if (kind === 0 || key === 'repoData')
      branch = textAt(kind === 0 ? valueAt(v, 'repoData') : v, 'localBranch') ?? branch;
    if (kind === 0) {
      const { version } = (v ?? {}) as JsonObject;
      facts = { empty: true, time: timeAt(v, 'creationDate') };
      if (typeof version === 'number') facts.version = version;
      customTitle = titleOf(textAt(v, 'customTitle') ?? textAt(v, 'computedTitle'));
      append(listAt(v, 'requests'));
    } else if (key === 'customTitle') customTitle = titleOf(textAt(v));
    else if (key === 'requests') {
      if (kind !== 2 || i === 0) facts = { empty: true, time: facts.time, version: facts.version };
      append(listAt(v));
    } else if (key === 'requests.0.message') facts.title = titleOf(textAt(v, 'text'));
    else if (key === 'requests.0.message.text') facts.title = titleOf(textAt(v));
  }
  const isKnown = (facts.version ?? 0) <= NEWEST_FORMAT;
  return {
    ...facts,
    title: customTitle ?? facts.title,
    branch,
    untouched: untouched && isKnown && !draft,
  };
}

/** False too for an entry that is not understood. */
function asksNothing({ kind, k, v }: JsonObject): boolean {
  if (kind !== 0) return Array.isArray(k) && k[0] !== 'requests' && k[0] !== 'pendingRequests';
  const requests = valueAt(v, 'requests');
  return Array.isArray(requests) && requests.length + listAt(v, 'pendingRequests').length === 0;
}

/** A pasted image is kept in the draft, with no text. */
function attaches({ kind, k, v }: JsonObject): boolean {
  if (kind === 0) return listAt(v, 'inputState', 'attachments').length > 0;
  const key = Array.isArray(k) ? k.join('.') : '';
  if (key === 'inputState') return listAt(v, 'attachments').length > 0;
  return key === 'inputState.attachments' && listAt(v).length > 0;
}

function draftAfter({ kind, k, v }: JsonObject, draft: string | undefined): string | undefined {
  if (kind === 0) return textAt(v, 'inputState', 'inputText');
  const key = Array.isArray(k) ? k.join('.') : '';
  if (key === 'inputState') return textAt(v, 'inputText');
  return key === 'inputState.inputText' ? textAt(v) : draft;
}

/** Every prompt in a chat's log, undone ones included, and its last draft. */
export async function readPrompts(file: string): Promise<string[]> {
  const prompts = new Set<string | undefined>();
  let draft: string | undefined;
  for await (const change of changesIn(file, IRRELEVANT)) {
    const { kind, k, v } = change;
    const key = Array.isArray(k) ? k.join('.') : '';
    const requests = kind === 0 ? listAt(v, 'requests') : key === 'requests' ? listAt(v) : [];
    for (const request of requests) prompts.add(promptOf(request));
    if (/^requests\.\d+\.message(\.text)?$/.test(key)) prompts.add(textAt(v, 'text') ?? textAt(v));
    draft = draftAfter(change, draft);
  }
  return [...prompts, draft].filter((text) => text !== undefined);
}

export function promptOf(request: unknown): string | undefined {
  return textAt(request, 'message', 'text') ?? textAt(request, 'message');
}

function titleOf(text: string | undefined): string | undefined {
  const line = text?.trimStart().slice(0, LONGEST_TITLE).split(/\r?\n/)[0];
  // A slice would keep the whole prompt alive in the cache.
  return line ? Buffer.from(line).toString() : undefined;
}

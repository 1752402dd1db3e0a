import { groupBy } from '../../system/collections';
import { sha256 } from '../../system/files';
import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import { ACKNOWLEDGEMENT } from '../kit/content-voices';
import { surveyor } from '../kit/records';
import { messagesIn } from './messages';
import { piecesOf } from './pieces';

/** What later records of a transcript say of its messages, by id. */
export interface Rewrites {
  /** Written again under a new id, as the turns that a compression keeps are. */
  copies: Set<string>;
  /** All that follow the summary of a compression, even if no original was seen. */
  kept: Set<string>;
  summaries: Set<string>;
  undone: Set<string>;
}

interface Entry {
  id: string;
  /** Equal in a message and its copy. */
  digest: string;
  /** Shown to the person, and no part of the model's history. */
  isNotice: boolean;
  isAcknowledgement: boolean;
  original?: Entry;
}

export const rewritesIn = surveyor<Rewrites>(async (records) => {
  const history = new History();
  for await (const record of records) history.apply(record);
  const { copies, kept, summaries, undone } = history;
  return { copies, kept, summaries, undone };
});

/** The messages whose content a record replaces. A subagent's compression reuses their ids. */
export function updatesIn(record: JsonObject): JsonObject[] {
  return listAt(record, '$patch', 'updates').map((update) => ({
    type: 'user',
    content: valueAt(update, 'content'),
  }));
}

export function isAcknowledgement(message: JsonObject | undefined): boolean {
  return textAt([message?.content].flat()[0], 'text') === ACKNOWLEDGEMENT;
}

class History implements Rewrites {
  readonly copies = new Set<string>();
  readonly kept = new Set<string>();
  readonly summaries = new Set<string>();
  readonly undone = new Set<string>();
  private readonly all = new Map<string, Entry>();
  /** Those that Gemini still counts. */
  private current: Entry[] = [];

  apply(record: JsonObject): void {
    for (const message of messagesIn(record)) this.add(message);
    const target = textAt(record, '$rewindTo');
    if (target !== undefined) this.rewindTo(target);
    // Earlier releases write the whole new history, and later ones what has left it.
    const listed = valueAt(record, '$set', 'messages');
    if (Array.isArray(listed)) {
      const ids = new Set(listed.map((message) => textAt(message, 'id')));
      this.remove(({ id }) => !ids.has(id));
    }
    const removed = new Set(listAt(record, '$patch', 'removeIds'));
    if (removed.size === 0) return;
    if (updatesIn(record).some(isAcknowledgement))
      this.current = this.current.filter(({ id }) => !removed.has(id));
    else this.remove(({ id }) => removed.has(id));
  }

  private add(message: JsonObject): void {
    const id = textAt(message, 'id');
    if (id === undefined) return;
    const [known, digest] = [this.all.get(id), digestOf(message)];
    if (known) return void (known.digest = digest);
    const isNotice = message.type !== 'user' && message.type !== 'gemini';
    const entry = { id, digest, isNotice, isAcknowledgement: isAcknowledgement(message) };
    const last = this.current.at(-1);
    if (entry.isAcknowledgement && last) this.summaries.add(last.id);
    this.all.set(id, entry);
    this.current.push(entry);
  }

  /** A target that was not seen lies before all that were. */
  private rewindTo(id: string): void {
    const [all, target] = [[...this.all.values()], this.all.get(id)];
    this.undo(all.slice(target ? all.indexOf(target.original ?? target) : 0));
    this.current.length = Math.max(0, target ? this.current.indexOf(target) : 0);
  }

  private remove(isRemoved: (entry: Entry) => boolean): void {
    const { current } = this;
    const added = current.slice(current.findLastIndex(isRemoved) + 1);
    // A request that fails or is cancelled is taken off the end.
    if (added.length === 0)
      this.undo(current.slice(current.findLastIndex((e) => !isRemoved(e)) + 1));
    const originals = groupBy(current.filter(isRemoved), ({ digest }) => digest);
    for (const entry of added.toReversed()) {
      const original = originals.get(entry.digest)?.pop();
      if (!original || entry.isAcknowledgement) continue;
      entry.original = original.original ?? original;
      this.copies.add(entry.id);
    }
    const summaryEnd = added.findLastIndex((entry) => entry.isAcknowledgement);
    if (summaryEnd >= 0) for (const { id } of added.slice(summaryEnd + 1)) this.kept.add(id);
    this.current = current.filter((entry) => !isRemoved(entry));
  }

  /** A resume drops the notices at the end in the same way, and a summary outlasts a rewind. */
  private undo(entries: readonly Entry[]): void {
    const first = entries.findIndex(({ isNotice }) => !isNotice);
    for (const { id, isAcknowledgement } of first < 0 ? [] : entries.slice(first))
      if (!isAcknowledgement && !this.summaries.has(id)) this.undone.add(id);
  }
}

/** A copy lacks what was typed, and may have less of a file or of a tool's result. */
function digestOf(message: JsonObject): string {
  const pieces = piecesOf({ ...message, displayContent: undefined });
  const { callId, text } = pieces.find(({ role }) => role !== 'thinking') ?? pieces[0] ?? {};
  return sha256(`${message.type === 'gemini'} ${callId ?? text}`);
}

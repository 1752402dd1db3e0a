import { parseObject, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { FileEnds, type JsonlWindow } from '../../system/jsonl-window';
import { shorten } from '../../system/text';
import { shellCommandIn } from '../kit/content-voices';
import { LONGEST_TITLE } from '../kit/scan';
import { isSilent, messagesIn, promptOf } from './messages';
import { piecesOf } from './pieces';
import { isDocument } from './places';

/** The second is read only if the first leaves the title in doubt: a resume buries the summary. */
const WINDOWS = [32 * 1024, 512 * 1024];

/** One transcript of a session, which may have several. */
export interface Copy {
  file: string;
  bytes: number;
  modifiedAt: number;
  facts: TranscriptFacts;
}

export interface TranscriptFacts {
  sessionId?: string;
  /** Absent in a stub, which has no header. */
  projectHash?: string;
  kind?: string;
  summary?: string;
  firstPrompt?: string;
  /** The id of the first prompt, which an import keeps. */
  firstMessage?: string;
  /** All of it was read, and nothing was said. */
  empty?: boolean;
  startedAt?: number;
  lastMessageAt?: number;
  /** What Gemini's retention, and its choice among copies, go by. */
  lastUpdated?: number;
}

export function readTranscript(file: string, size: number): TranscriptFacts {
  using ends = new FileEnds(file, size);
  let facts: TranscriptFacts = {};
  for (const length of WINDOWS) {
    const head = ends.head(length);
    facts = (isDocument(file) ? fromDocument : fromLines)(head, ends.tail(length));
    if (head.whole || (facts.summary && facts.firstPrompt && facts.lastMessageAt)) break;
  }
  return facts;
}

function fromLines(head: JsonlWindow, tail: JsonlWindow): TranscriptFacts {
  const header = head.first('"projectHash"', (record) =>
    textAt(record, 'sessionId') ? record : undefined,
  );
  const latest = (key: string): string | undefined => {
    const pick = (record: JsonObject): string | undefined => textAt(record, '$set', key);
    const needle = `"${key}"`;
    return tail.last(needle, pick) ?? (head.whole ? undefined : head.last(needle, pick));
  };
  const summary = latest('summary') ?? textAt(header, 'summary');
  const lastUpdated = latest('lastUpdated') ?? valueAt(header, 'lastUpdated');
  const opened = head.first('"user"', opening);
  return {
    ...describe({ ...header, summary, lastUpdated }),
    sessionId: textAt(header, 'sessionId') ?? latest('sessionId'),
    ...opened,
    empty: (header && !opened && head.whole && head.everyRecord(isSilent)) || undefined,
    lastMessageAt: tail.last('"timestamp"', lastMessageTime),
  };
}

function fromDocument(head: JsonlWindow, tail: JsonlWindow): TranscriptFacts {
  const start = head.bytes.toString('utf8');
  const end = head.whole ? start : tail.bytes.toString('utf8');
  const whole = head.whole ? parseObject(start) : undefined;
  if (whole) {
    const empty = (Array.isArray(whole.messages) && isSilent(whole)) || undefined;
    return { ...describe(whole), ...opening(whole), empty, lastMessageAt: lastMessageTime(whole) };
  }

  // Gemini indents by two, so a part of the document can be closed after any message.
  const header = parseObject(`${start.slice(0, start.indexOf('"messages"'))}"messages":[]}`);
  const early = parseObject(`${start.slice(0, start.lastIndexOf('\n    }'))}}]}`);
  const trailer = parseObject(`{${end.slice(end.lastIndexOf('\n  ],') + '\n  ],'.length)}`);
  const time = [...end.matchAll(/^ {6}"timestamp": "([^"]+)"/gm)].at(-1)?.[1];
  return {
    ...describe({ ...header, ...trailer }),
    ...opening(early),
    lastMessageAt: timeAt(time),
  };
}

function describe(metadata: JsonObject): TranscriptFacts {
  const summary = textAt(metadata, 'summary');
  return {
    sessionId: textAt(metadata, 'sessionId'),
    projectHash: textAt(metadata, 'projectHash'),
    kind: textAt(metadata, 'kind'),
    summary: summary && shorten(summary, LONGEST_TITLE),
    startedAt: timeAt(metadata, 'startTime'),
    lastUpdated: timeAt(metadata, 'lastUpdated'),
  };
}

function opening(record: unknown): TranscriptFacts | undefined {
  for (const message of messagesIn(record)) {
    const prompt = promptOf(message);
    const typed =
      prompt &&
      piecesOf(message)
        .find(({ role }) => role === 'user')
        ?.text.trim();
    if (!prompt || !typed) continue;
    const id = textAt(message, 'id');
    return {
      firstPrompt: shorten(shellCommandIn(prompt) ?? typed, LONGEST_TITLE),
      // Ids of another form are derived from the text, and so recur in unrelated sessions.
      firstMessage: id && /^[0-9a-f]{8}-/.test(id) ? id : undefined,
    };
  }
  return undefined;
}

function lastMessageTime(record: JsonObject): number | undefined {
  return timeAt(messagesIn(record).at(-1), 'timestamp');
}

import { memoize } from '../../system/collections';
import { textAt, timeAt, type JsonObject } from '../../system/json';
import { FileEnds, type JsonlWindow } from '../../system/jsonl-window';
import { LONGEST_TITLE } from '../kit/scan';
import { promptOf, withoutTags } from './prompt';

const KB = 1024;
// Each window is read only when the one before it has not answered.
const HEAD_WINDOWS = [16 * KB, 256 * KB, 4096 * KB, 16_384 * KB];
const TAIL_WINDOWS = [16 * KB, 64 * KB, 1024 * KB];
/** Claude Code repeats its title records within this distance of the end, and looks no further. */
const TITLE_DISTANCE = 64 * KB;
/** In UTF-8 bytes, so that a few Chinese characters count as the words that they are. */
const SHORTEST_NAMING_PROMPT = 20;
/** Only a message begins so. Titles and the like are records of their own. */
const MESSAGE_START = Buffer.from('{"parentUuid":');
const DESKTOP_ENTRYPOINTS = ['claude-desktop', 'claude-desktop-3p', 'local-agent'];

/** What a listing needs of a transcript. The cache stores it. */
export interface TranscriptFacts {
  /** A custom title from the end of the file, which beats the side file's. */
  latestCustomTitle?: string;
  /** The best of the other titles, which the side file's beats. */
  title?: string;
  cwd?: string;
  /** The folder of its last message, if that is another. */
  lastCwd?: string;
  branch?: string;
  firstMessageAt?: number;
  lastMessageAt?: number;
  /** The id of the first message, which a fork copies. */
  firstMessage?: string;
  forkedFrom?: string;
  /** Whether `/clear` began it, in a process that had served another session. */
  afterClear?: boolean;
  /** It begins with the summary of an earlier conversation, as the fork of a compacted session does. */
  afterCompaction?: boolean;
  /** The team that it works in, and as a teammate its name there. */
  team?: { name: string; member?: string };
  /** Claude Desktop began it, or was the last to use it. */
  desktop?: boolean;
  /** Names its plan. */
  slug?: string;
  version?: string;
  headless?: boolean;
  empty?: boolean;
  /** The messages that its `summary` records describe. Old releases put other sessions' here. */
  summarised?: string[];
}

export function readTranscript(file: string, size: number, sessionId: string): TranscriptFacts {
  using ends = new FileEnds(file, size);
  const notesIn = memoize((window: JsonlWindow) => window.without(MESSAGE_START));
  const head = grow(
    HEAD_WINDOWS,
    (length) => ends.head(length),
    (window) => firstPrompt(window, false) !== undefined,
  );
  const tail = grow(
    TAIL_WINDOWS,
    (length) => ends.tail(length),
    (window) =>
      lastMessage(window) !== undefined &&
      (window.bytes.length >= TITLE_DISTANCE || hasTitle(notesIn(window))),
  );
  const [headNotes, tailNotes] = [notesIn(head), notesIn(tail)];
  const latest = (type: string, field: string): string | undefined =>
    titleIn(tailNotes, type, field) ?? (tail.whole ? undefined : titleIn(headNotes, type, field));
  const first = head.first('"uuid"', (record) => (isMessage(record) ? record : undefined));
  const latestMessage = lastMessage(tail);
  const last = latestMessage ?? first;
  const afterClear = head.first('<command-name>', (record) => promptOf(record)?.text) === '/clear';
  const latestCustomTitle = titleIn(tailNotes, 'custom-title', 'customTitle');
  const title = latestCustomTitle
    ? undefined
    : (latest('custom-title', 'customTitle') ??
      latest('ai-title', 'aiTitle') ??
      ownSummary([tailNotes, headNotes], [tail, head]) ??
      betterPrompt(latest('last-prompt', 'lastPrompt'), firstPrompt(head, false)) ??
      firstPrompt(head, true));
  const lastCwd = textAt(last, 'cwd');
  const cwd =
    tailNotes.last('"relocatedCwd"', (record) => textAt(record, 'relocatedCwd')) ??
    textAt(first, 'cwd') ??
    head.first('"cwd"', (record) => textAt(record, 'cwd')) ??
    lastCwd;
  return {
    latestCustomTitle,
    title,
    cwd,
    branch: branchOf(last),
    lastCwd: lastCwd === cwd ? undefined : lastCwd,
    firstMessageAt: timeAt(first, 'timestamp'),
    lastMessageAt: timeAt(latestMessage, 'timestamp'),
    firstMessage: textAt(first, 'uuid'),
    forkedFrom:
      textAt(first, 'forkedFrom', 'sessionId') ??
      (afterClear ? undefined : earlierSession(head, sessionId)),
    afterClear: afterClear || undefined,
    afterCompaction:
      first?.subtype === 'compact_boundary' || first?.isCompactSummary === true || undefined,
    team: teamIn(last) ?? teamIn(first),
    desktop: isDesktops(first) || isDesktops(last) || undefined,
    slug: tail.last('"slug"', (record) => textAt(record, 'slug')) ?? textAt(last, 'slug'),
    version: textAt(last, 'version'),
    headless: textAt(first, 'entrypoint')?.startsWith('sdk-') || undefined,
    empty: isEmpty(head) || undefined,
    summarised: summarisedIn(headNotes),
  };
}

function grow(
  lengths: readonly number[],
  read: (length: number) => JsonlWindow,
  suffices: (window: JsonlWindow) => boolean,
): JsonlWindow {
  for (let index = 0; ; index++) {
    const window = read(lengths[index] as number);
    if (window.whole || index === lengths.length - 1 || suffices(window)) return window;
  }
}

function isMessage(record: JsonObject): boolean {
  return textAt(record, 'uuid') !== undefined;
}

function lastMessage(window: JsonlWindow): JsonObject | undefined {
  return window.last('"uuid"', (record) => (isMessage(record) ? record : undefined));
}

function teamIn(message: JsonObject | undefined): TranscriptFacts['team'] {
  const name = textAt(message, 'teamName');
  return name === undefined ? undefined : { name, member: textAt(message, 'agentName') };
}

function isDesktops(message: JsonObject | undefined): boolean {
  return DESKTOP_ENTRYPOINTS.includes(textAt(message, 'entrypoint') ?? '');
}

/** Opened and closed again, perhaps after a command such as `/clear`. */
function isEmpty(head: JsonlWindow): boolean {
  if (!head.whole || firstPrompt(head, false) !== undefined) return false;
  return head.everyRecord((record) => record.type !== 'assistant');
}

function hasTitle(window: JsonlWindow): boolean {
  return (
    (titleIn(window, 'custom-title', 'customTitle') ?? titleIn(window, 'ai-title', 'aiTitle')) !==
    undefined
  );
}

/** The newest record decides: an empty one has cleared the title. */
function titleIn(window: JsonlWindow, type: string, field: string): string | undefined {
  const text = window.last(`"${field}"`, (record) =>
    record.type === type ? (textAt(record, field) ?? '') : undefined,
  );
  return withoutTags(text)?.slice(0, LONGEST_TITLE);
}

/** Old releases write other sessions' summaries here too. Each names the last message that it covers. */
function ownSummary(notes: [JsonlWindow, JsonlWindow], ends: JsonlWindow[]): string | undefined {
  const isOwn = (leaf: string): boolean =>
    ends.some((window) => window.last(leaf, ({ uuid }) => uuid === leaf || undefined));
  const summaryIn = (window: JsonlWindow): string | undefined =>
    window.last('"summary"', (record) => {
      const leaf = textAt(record, 'leafUuid');
      return record.type === 'summary' && (!leaf || isOwn(leaf))
        ? textAt(record, 'summary')
        : undefined;
    });
  return withoutTags(summaryIn(notes[0]) ?? summaryIn(notes[1]))?.slice(0, LONGEST_TITLE);
}

/** A last prompt such as "no" or "go on" names nothing. */
function betterPrompt(last: string | undefined, first: string | undefined): string | undefined {
  const [ofLast, ofFirst] = [Buffer.byteLength(last ?? ''), Buffer.byteLength(first ?? '')];
  return ofLast < SHORTEST_NAMING_PROMPT && ofLast < ofFirst ? first : last;
}

/** `HEAD` stands for none. */
function branchOf(message: JsonObject | undefined): string | undefined {
  const branch = textAt(message, 'gitBranch');
  return branch && branch !== 'HEAD' ? branch : undefined;
}

function firstPrompt(window: JsonlWindow, bareCommand: boolean): string | undefined {
  return window.first('"user"', (record) => {
    const prompt = promptOf(record);
    return prompt?.bareCommand === bareCommand ? prompt.text.slice(0, LONGEST_TITLE) : undefined;
  });
}

/** `--fork-session` leaves no record of its source but this field in the copied messages. */
function earlierSession(head: JsonlWindow, sessionId: string): string | undefined {
  const named = head.first('"session_id"', (record) => textAt(record, 'session_id'));
  return named === sessionId ? undefined : named;
}

function summarisedIn(head: JsonlWindow): string[] | undefined {
  const leaves: string[] = [];
  head.first('"summary"', (record) => {
    const leaf = record.type === 'summary' && textAt(record, 'leafUuid');
    if (leaf) leaves.push(leaf);
  });
  return leaves.length > 0 ? leaves : undefined;
}

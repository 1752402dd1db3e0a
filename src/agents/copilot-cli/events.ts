import { textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { FileEnds, type JsonlWindow } from '../../system/jsonl-window';
import { shorten } from '../../system/text';
import { UUID } from '../kit/ids';
import { LONGEST_TITLE } from '../kit/scan';
import { isInjected, typedText } from './prompt';

const WINDOW = 64 * 1024;
const NEWEST_FORMAT = 1;
const FORKED_FROM = new RegExp(`^Forked from .*\\((${UUID})\\) as .*\\((.+)\\)\\.$`, 's');

/** What the CLI logs without being asked anything. An unknown type may hold words. */
const BOOKKEEPING =
  /^(?:system\.message|session\.(?:start|resume|shutdown|info|warning|model_change|mode_changed|context_changed))$/;

export interface EventFacts {
  /** The id of its first event, which a fork copies. */
  start?: string;
  version?: string;
  cwd?: string;
  branch?: string;
  firstPrompt?: string;
  lastEventAt?: number;
  forkedFrom?: string;
  /** All of it was read, and it is bookkeeping alone. */
  silent?: boolean;
}

/** Reads the two ends of an event log. */
export function readEventFacts(file: string, size: number, sessionId: string): EventFacts {
  using ends = new FileEnds(file, size);
  const [head, tail] = [ends.head(WINDOW), ends.tail(WINDOW)];
  const start = head.first('"session.start"', (event) =>
    event.type === 'session.start' ? event : undefined,
  );
  const prompt = head.first('"user.message"', ({ type, data }) =>
    type === 'user.message' && !isInjected(data) ? typedText(data) || undefined : undefined,
  );
  // A fork of a fork holds its parent's notice too, so the notice must name this session.
  const sourceOf = (event: JsonObject): string | undefined => {
    if (textAt(event, 'data', 'infoType') !== 'fork') return undefined;
    const [, source, fork] = FORKED_FROM.exec(textAt(event, 'data', 'message') ?? '') ?? [];
    return fork === sessionId ? source : undefined;
  };
  return {
    start: textAt(start, 'id'),
    version: textAt(start, 'data', 'copilotVersion'),
    cwd: textAt(start, 'data', 'context', 'cwd'),
    branch: tail.last('"branch"', (event) => textAt(contextOf(event), 'branch')),
    firstPrompt: prompt && shorten(prompt, LONGEST_TITLE),
    lastEventAt: tail.last('"timestamp"', (event) => timeAt(event, 'timestamp')),
    forkedFrom: tail.last('"fork"', sourceOf) ?? head.last('"fork"', sourceOf),
    silent:
      start !== undefined &&
      !(Number(valueAt(start, 'data', 'version')) > NEWEST_FORMAT) &&
      prompt === undefined &&
      head.whole &&
      head.everyRecord((event) => BOOKKEEPING.test(textAt(event, 'type') ?? '')),
  };
}

/** `workspace.yaml` keeps its folder when a session is resumed in another. */
export function lastFolderIn(tail: JsonlWindow): string | undefined {
  return tail.last('"cwd"', (event) => textAt(contextOf(event), 'cwd'));
}

/** The folder and git state, in the events that record them. */
function contextOf({ type, data }: JsonObject): unknown {
  if (type === 'session.context_changed') return data;
  return type === 'session.start' || type === 'session.resume'
    ? valueAt(data, 'context')
    : undefined;
}

export function promptOf(event: JsonObject): string | undefined {
  return event.type === 'user.message' ? textAt(event, 'data', 'content') : undefined;
}

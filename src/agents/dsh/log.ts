import fs from 'node:fs';
import path from 'node:path';
import { unlessMissingSync } from '../../system/errors';
import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { FileEnds, JsonlWindow } from '../../system/jsonl-window';
import { isPacked } from '../../system/zstd';
import { LONGEST_TITLE } from '../kit/scan';
import { isIntact, unpackFrames } from './frames';

export const LATEST_GENERATION = 4;
export const LOG_NAME = /^session(?:\.v(\d+))?\.jsonl(?:\.zstd)?$/;
/** How much of each end of a log a listing reads, and how much of that it unpacks. */
const PACKED_WINDOW = 48 * 1024;
const PLAIN_WINDOW = 256 * 1024;
const LARGEST_UNPACKED = 2 * 1024 * 1024;
/** All that a session logs before anything is said in it. */
const SETTINGS = new Set<unknown>([
  'session',
  'session/title',
  'session/end-seed',
  'agent-preset/selected',
  'approval/policy',
  'permission/preset',
  'plan/mode',
  'sandbox/mode',
]);

export interface Log {
  file: string;
  generation: number;
}

export interface Title {
  text: string;
  /** The number of the event as of which it holds. */
  seq: number;
}

export interface LogFacts {
  /** Only the header says whose fork or subagent it is. */
  hasHeader?: boolean;
  createdAt?: number;
  cwd?: string;
  parentSession?: string;
  isSubagent?: boolean;
  title?: Title;
  firstPrompt?: string;
  /** The id of its first message, which a fork copies. */
  firstMessage?: string;
  lastEventAt?: number;
  /** Its last turn has not ended. */
  midTurn?: boolean;
  /** Its middle was not read, so a later title may stand there. */
  partial?: boolean;
  empty?: boolean;
}

/** The logs in a session's folder, newest generation first. The Harness goes by that one. */
export function logsIn(folder: string): Log[] {
  const logs = (unlessMissingSync(() => fs.readdirSync(folder)) ?? []).flatMap((name) => {
    const match = LOG_NAME.exec(name);
    return match ? { file: path.join(folder, name), generation: Number(match[1] ?? 0) } : [];
  });
  return logs.sort((a, b) => b.generation - a.generation);
}

export async function readFacts(log: string, size: number): Promise<LogFacts> {
  using ends = new FileEnds(log, size);
  const [head, tail] = await readEnds(log, ends);
  const header = head.first('"session"', (record) =>
    record.type === 'session' ? record : undefined,
  );
  const prompt = head.first('"user/message"', (record) =>
    record.type === 'user/message' && textAt(record, 'data', 'source', 'kind') === 'user'
      ? record.data
      : undefined,
  );
  const promptTexts = listAt(prompt, 'content').flatMap((part) => textAt(part, 'text') ?? []);
  const empty =
    header !== undefined &&
    prompt === undefined &&
    head.whole &&
    head.everyRecord(({ type }) => SETTINGS.has(type)) &&
    (!isPacked(log) || isIntact(ends.head(PACKED_WINDOW).bytes));
  return {
    hasHeader: header !== undefined,
    createdAt: timeAt(header, 'createdAt'),
    cwd: textAt(header, 'cwd'),
    parentSession: textAt(header, 'parentSession'),
    isSubagent: header?.origin === 'subagent',
    title: tail.last('"session/title"', titleOf) ?? head.last('"session/title"', titleOf),
    firstPrompt: promptTexts[0]?.slice(0, LONGEST_TITLE),
    firstMessage: textAt(prompt, 'id'),
    lastEventAt: tail.last('"time"', (record) => timeAt(record, 'time')),
    midTurn: tail.last('"turn', isMidTurn),
    partial: !head.whole,
    empty,
  };
}

function titleOf(record: JsonObject): Title | undefined {
  const text = record.type === 'session/title' ? textAt(record, 'data', 'title') : undefined;
  return text ? { text: text.slice(0, LONGEST_TITLE), seq: Number(record.seq) || 0 } : undefined;
}

/** Every event of a turn carries its number. */
function isMidTurn(record: JsonObject): boolean | undefined {
  return valueAt(record, 'data', 'turn') === undefined ? undefined : record.type !== 'turn/end';
}

async function readEnds(log: string, ends: FileEnds): Promise<[JsonlWindow, JsonlWindow]> {
  if (!isPacked(log)) return [ends.head(PLAIN_WINDOW), ends.tail(PLAIN_WINDOW)];
  const head = await unpack(ends.head(PACKED_WINDOW));
  return [head, head.whole ? head : await unpack(ends.tail(PACKED_WINDOW))];
}

async function unpack({ bytes, whole }: JsonlWindow): Promise<JsonlWindow> {
  const pieces: Buffer[] = [];
  let length = 0;
  for await (const piece of unpackFrames(bytes)) {
    pieces.push(piece);
    length += piece.length;
    if (length > LARGEST_UNPACKED) return new JsonlWindow(Buffer.concat(pieces), false);
  }
  return new JsonlWindow(Buffer.concat(pieces), whole);
}

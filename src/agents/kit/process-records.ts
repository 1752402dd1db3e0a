import path from 'node:path';
import type { Machine } from '../../system/environment';
import { unlessMissing } from '../../system/errors';
import { entryAt, namesIn } from '../../system/files';
import { fs } from '../../system/fs';
import { parseObject, textAt, timeAt, type JsonObject } from '../../system/json';
import { known, NO, unknown, type Look } from '../../system/look';
import type { ProgramInFolder } from '../../system/processes/snapshot';
import type { ProcessInfo } from '../../system/processes/table';
import { holderOf, signsFor, type SignById } from './activity';
import type { SessionIn, Sign, Store } from './description';
import { isUuid, uuidsIn } from './ids';
import { findProcesses, signsByProject, type Program } from './programs';
import { isThere } from './side-places';
import { salvage, textOf } from './unseen';

/** What a running agent writes to `sessions/<pid>.json`. A killed one leaves it. */
export interface ProcessRecord {
  file: string;
  pid: number;
  /** Absent if too little of the record can be read. */
  sessionId?: string;
  /** Absent if the record is damaged, or cannot be read. */
  fields?: JsonObject;
  process: Look<ProcessInfo>;
}

/** `lookForWriter` is given a sound record's fields. A process with several records adds to its pid. */
export async function processRecordsIn(
  store: Store,
  place: string,
  lookForWriter: (fields: JsonObject) => Promise<Look<ProcessInfo>>,
): Promise<ProcessRecord[]> {
  const records: ProcessRecord[] = [];
  for (const name of (await isThere(place)) ? await namesIn(place) : []) {
    if (!/^\d+(?:-[0-9a-f]{8})?\.json$/.test(name)) continue;
    const [file, pid] = [path.join(place, name), Number.parseInt(name)];
    const read = await known(() => readRecord(file));
    if (read.is === 'yes' && !read.value) continue;
    const { sessionId, fields } = (read.is === 'yes' && read.value) || {};
    const process = fields
      ? await lookForWriter({ pid, ...fields })
      : await store.processes.find(pid, (await entryAt(file))?.mtimeMs);
    records.push({ file, pid, sessionId, fields, process });
  }
  return records;
}

async function readRecord(
  file: string,
): Promise<Pick<ProcessRecord, 'sessionId' | 'fields'> | undefined> {
  let text = await unlessMissing(textOf(file));
  // A second look, in case the agent was writing it.
  if (text !== undefined && !parseObject(text)) text = await unlessMissing(textOf(file));
  if (text === undefined) return undefined;
  const fields = parseObject(text);
  return { sessionId: textAt(fields, 'sessionId') ?? salvage(text, 'sessionId'), fields };
}

/** The session of the first of these processes that has a record. Throws if that cannot be read. */
export async function sessionOfProcess(
  places: readonly string[],
  pids: readonly number[],
): Promise<string | undefined> {
  for (const pid of pids) {
    for (const place of places) {
      const file = path.join(place, `${pid}.json`);
      // The sessions of a store whose records cannot be listed are `unknown` already.
      if (!(await entryAt(file).catch(() => undefined))) continue;
      const sessionId = (await readRecord(file))?.sessionId;
      if (sessionId) return sessionId;
    }
  }
  return undefined;
}

/** The process of this machine that wrote a record. `start` is as `ProcessInfo` has it on Linux. */
export async function lookForLocalWriter(
  { env, processes }: Store,
  fields: JsonObject,
  start: unknown,
): Promise<Look<ProcessInfo>> {
  if (env.platform === 'linux' && (typeof start === 'string' || typeof start === 'number')) {
    const found = await processes.find(Number(fields.pid));
    return found.is === 'yes' && found.value.start !== String(start) ? NO : found;
  }
  const writtenAt = timeAt(fields, 'startedAt');
  const found = await processes.find(Number(fields.pid), writtenAt);
  return found.is === 'yes' && writtenAt === undefined ? unknown('its record has no time') : found;
}

/** What Linux calls this start of the machine. Other systems have none. */
export async function bootId({ platform }: Machine): Promise<string | undefined> {
  if (platform !== 'linux') return undefined;
  const id = (await fs.readFile('/proc/sys/kernel/random/boot_id', 'utf8')).trim();
  if (!isUuid(id)) throw new Error('the id of this boot cannot be read');
  return id;
}

export const ELSEWHERE = unknown('it runs on another machine, or in a container');

/** For a record that is damaged, or whose process cannot be checked. */
export function doubtfulSign(name: string, { pid, sessionId, fields }: ProcessRecord): SignById {
  const doubt = fields ? 'which cannot be checked from here' : 'whose record is damaged';
  const holder = { description: `${name} (pid ${pid}, ${doubt})` };
  return { sessionId, activity: 'unknown', holder };
}

/**
 * For a program that writes a record in only some of its modes. Without one, it may hold any session
 * of its project, and those that its arguments name. `servesOne` says whether it may be ended.
 */
export async function signsByRecords<S extends SessionIn>(
  store: Store,
  program: Program,
  records: readonly ProcessRecord[],
  sessions: readonly S[],
  servesOne: (fields: JsonObject) => boolean,
): Promise<Sign<S>[]> {
  const { name } = program;
  const current = records.filter(({ process }) => process.is !== 'no');
  const signs = current.flatMap((record): SignById[] => {
    const { sessionId, fields, process } = record;
    // Nothing tells which session it has, nor whether its program is one that we recognise.
    if (sessionId === undefined)
      return sessions.map((each) => doubtfulSign(name, { ...record, sessionId: each.sessionId }));
    if (process.is !== 'yes' || !fields) return [doubtfulSign(name, record)];
    const stop = servesOne(fields) ? ({ by: 'signal' } as const) : undefined;
    return [{ sessionId, activity: 'open', holder: { ...holderOf(name, process.value), stop } }];
  });
  const recorded = new Set(
    current.flatMap(({ pid, process }) => (process.is === 'yes' ? pid : [])),
  );
  const running = await findProcesses(store, program);
  const hasLaunched = ({ pid, cwd }: ProgramInFolder): boolean =>
    running.some(
      (child) => child.parentPid === pid && (child.cwd === cwd || recorded.has(child.pid)),
    );
  const unrecorded = running.filter((each) => !recorded.has(each.pid) && !hasLaunched(each));
  const byArgument = unrecorded.flatMap((each) =>
    uuidsIn(each.commandLine.toLowerCase()).map((sessionId): SignById => ({
      sessionId,
      activity: 'unknown',
      holder: holderOf(name, each),
    })),
  );
  const guessed = [
    ...signsFor(sessions, byArgument),
    ...signsByProject(name, unrecorded, sessions),
  ];
  // Launchers outlive the program by a moment. A stop waits for a new holder that has no `process`.
  return [
    ...signsFor(sessions, signs),
    ...guessed.map((sign) => ({ ...sign, holder: { description: sign.holder.description } })),
  ];
}

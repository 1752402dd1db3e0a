import path from 'node:path';
import type { Environment } from '../../system/environment';
import { unlessMissing } from '../../system/errors';
import { entryAt, namesIn } from '../../system/files';
import { fs } from '../../system/fs';
import { parseObject, textAt, timeAt, type JsonObject } from '../../system/json';
import { known, NO, unknown, type Look } from '../../system/look';
import type { ProcessInfo } from '../../system/processes/table';
import type { Store } from '../kit/description';
import { processRecordsOf } from './places';
import { isThere, salvage, textOf } from './reading';

/** What a running Claude Code writes to `sessions/<pid>.json`. A killed one leaves it. */
export interface ProcessRecord {
  file: string;
  pid: number;
  /** Absent if too little of the record can be read. */
  sessionId?: string;
  /** Absent if the record is damaged, or cannot be read. */
  fields?: JsonObject;
  process: Look<ProcessInfo>;
}

export async function readProcessRecords(store: Store, folder: string): Promise<ProcessRecord[]> {
  const records: ProcessRecord[] = [];
  const place = processRecordsOf(folder);
  for (const name of (await isThere(place)) ? await namesIn(place) : []) {
    if (!/^\d+\.json$/.test(name)) continue;
    const [file, pid] = [path.join(place, name), Number.parseInt(name)];
    const read = await known(() => readRecord(file));
    if (read.is === 'yes' && !read.value) continue;
    const { sessionId, fields } = (read.is === 'yes' && read.value) || {};
    const process = fields
      ? await lookForWriter(store, { pid, ...fields })
      : await store.processes.find(pid, (await entryAt(file))?.mtimeMs);
    records.push({ file, pid, sessionId, fields, process });
  }
  return records;
}

async function readRecord(
  file: string,
): Promise<Pick<ProcessRecord, 'sessionId' | 'fields'> | undefined> {
  let text = await unlessMissing(textOf(file));
  // A second look, in case Claude Code was writing it.
  if (text !== undefined && !parseObject(text)) text = await unlessMissing(textOf(file));
  if (text === undefined) return undefined;
  const fields = parseObject(text);
  return { sessionId: textAt(fields, 'sessionId') ?? salvage(text, 'sessionId'), fields };
}

/** The session of the first of these processes that has a record. Throws if that cannot be read. */
export async function sessionOfProcess(
  stores: readonly Store[],
  pids: readonly number[],
): Promise<string | undefined> {
  for (const pid of pids) {
    for (const folder of stores.flatMap(({ twins }) => twins)) {
      const file = path.join(processRecordsOf(folder), `${pid}.json`);
      // The sessions of a store whose records cannot be listed are `unknown` already.
      if (!(await entryAt(file).catch(() => undefined))) continue;
      const sessionId = (await readRecord(file))?.sessionId;
      if (sessionId) return sessionId;
    }
  }
  return undefined;
}

async function lookForWriter(
  { env, processes }: Store,
  fields: JsonObject,
): Promise<Look<ProcessInfo>> {
  if (await isForeign(env, textAt(fields, 'pidDomain')))
    return unknown('it runs on another machine, or in a container');
  const { pid, procStart } = fields;
  const hasStart = typeof procStart === 'string' || typeof procStart === 'number';
  if (env.platform === 'linux' && hasStart) {
    const found = await processes.find(Number(pid));
    return found.is === 'yes' && found.value.start !== String(procStart) ? NO : found;
  }
  const writtenAt = timeAt(fields, 'startedAt');
  const found = await processes.find(Number(pid), writtenAt);
  return found.is === 'yes' && writtenAt === undefined ? unknown('its record has no time') : found;
}

/** On Linux a domain is `linux:<machine id>:pid:[<namespace>]`. */
async function isForeign(env: Environment, domain: string | undefined): Promise<boolean> {
  if (domain === undefined) return false;
  const [, machine, namespace] = /^linux:([^:]*):(pid:\[\d+\])$/.exec(domain) ?? [];
  if (env.platform !== 'linux') return domain.startsWith('linux:');
  if (namespace !== (await env.processes.namespace())) return true;
  if (machine === '') return false;
  const ours = await known(() => unlessMissing(fs.readFile('/etc/machine-id', 'utf8')));
  return ours.is === 'unknown' || !['', machine].includes(ours.value?.trim() ?? '');
}

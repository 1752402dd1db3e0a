import fs from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '../../system/environment';
import { filesIn, readJson } from '../../system/files';
import { isObject, textAt, timeAt, type JsonObject } from '../../system/json';
import { NO, unknown, type Look } from '../../system/look';
import type { ProcessInfo } from '../../system/processes/table';
import type { Store } from '../kit/description';
import { processRecordsOf } from './places';

/** What a running Claude Code writes to `sessions/<pid>.json`. A killed one leaves it. */
export interface ProcessRecord {
  file: string;
  sessionId: string;
  fields: JsonObject;
  process: Look<ProcessInfo>;
}

export async function readProcessRecords(store: Store, folder: string): Promise<ProcessRecord[]> {
  const records: ProcessRecord[] = [];
  for (const file of await filesIn(processRecordsOf(folder))) {
    if (!/^\d+\.json$/.test(path.basename(file))) continue;
    // A second look, in case Claude Code was writing it.
    const fields = (await readJson(file)) ?? (await readJson(file));
    const sessionId = textAt(fields, 'sessionId');
    if (isObject(fields) && sessionId !== undefined)
      records.push({ file, sessionId, fields, process: await lookForWriter(store, fields) });
  }
  return records;
}

/** The session of the first of these processes that has a record. */
export async function sessionOfProcess(
  stores: readonly Store[],
  pids: readonly number[],
): Promise<string | undefined> {
  for (const pid of pids) {
    for (const folder of stores.flatMap(({ twins }) => twins)) {
      const file = path.join(processRecordsOf(folder), `${pid}.json`);
      const sessionId = textAt(await readJson(file).catch(() => undefined), 'sessionId');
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
  const ours = (await fs.readFile('/etc/machine-id', 'utf8').catch(() => '')).trim();
  return ours !== '' && machine !== '' && machine !== ours;
}

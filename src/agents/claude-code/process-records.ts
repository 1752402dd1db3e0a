import type { Environment } from '../../system/environment';
import { unlessMissing } from '../../system/errors';
import { fs } from '../../system/fs';
import { textAt } from '../../system/json';
import { known } from '../../system/look';
import type { Store } from '../kit/description';
import {
  ELSEWHERE,
  lookForLocalWriter,
  processRecordsIn,
  type ProcessRecord,
} from '../kit/process-records';
import { processRecordsOf } from './places';

export function readProcessRecords(store: Store, folder: string): Promise<ProcessRecord[]> {
  return processRecordsIn(store, processRecordsOf(folder), async (fields) =>
    (await isForeign(store.env, textAt(fields, 'pidDomain')))
      ? ELSEWHERE
      : lookForLocalWriter(store, fields, fields.procStart),
  );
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

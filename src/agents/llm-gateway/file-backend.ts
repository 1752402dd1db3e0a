import type { PartOf } from '../../model/part';
import { entryAt, readJson } from '../../system/files';
import { isObject, objectAt, valueAt } from '../../system/json';
import { resolveLinks } from '../../system/paths';
import type { GatewayStore } from './places';
import { HELD_BY, identityOf, sessionOf, type GatewaySession } from './session';

export async function listFile(store: GatewayStore): Promise<GatewaySession[]> {
  const file = await resolveLinks(store.sessionsFile);
  const stats = await entryAt(file);
  if (!stats) return [];
  const content = await readJson(file);
  const records = valueAt(content, 'sessions');
  if (!isObject(records)) throw new Error(`${store.sessionsFile} is damaged`);
  const keptByKit = new Set(membersOf(valueAt(content, 'activeKitSession')).flatMap(membersOf));
  return Object.entries(records).map(([key, fields]) => {
    const record: PartOf<'record'> = {
      kind: 'record',
      path: store.sessionsFile,
      lock: { style: 'owner-file' },
      at: ['sessions'],
      key,
      identity: identityOf(fields, ['generation', 'createdAt', 'ownerPrincipal']),
      heldBy: HELD_BY,
      pointers: [
        { at: ['activeSession'], clear: 'null' },
        { at: ['activeKitSession'], clear: 'remove' },
      ],
      renew: 'lastUsedAt',
    };
    const ttlMs = keptByKit.has(key) ? undefined : store.ttlMs;
    return sessionOf(store, key, fields, { record }, ttlMs, stats.mtimeMs);
  });
}

function membersOf(value: unknown): unknown[] {
  return Object.values(objectAt(value));
}

import { exists, readJson } from '../../system/files';
import { isObject, valueAt } from '../../system/json';
import { resolveLinks } from '../../system/paths';
import type { Store } from './places';
import { HELD_BY, identityOf, sessionOf, type GatewaySession } from './session';

export async function listFile(store: Store): Promise<GatewaySession[]> {
  const file = await resolveLinks(store.sessionsFile);
  if (!(await exists(file))) return [];
  const records = valueAt(await readJson(file), 'sessions');
  if (!isObject(records)) throw new Error(`${store.sessionsFile} is damaged`);
  return Object.entries(records).map(([key, record]) =>
    sessionOf(store, key, record, {
      kind: 'record',
      path: store.sessionsFile,
      lock: { style: 'owner-file' },
      at: ['sessions'],
      key,
      identity: identityOf(record, ['generation', 'createdAt', 'ownerPrincipal']),
      heldBy: HELD_BY.map((field) => `metadata.${field}`),
      pointers: [
        { at: ['activeSession'], clear: 'null' },
        { at: ['activeKitSession'], clear: 'remove' },
      ],
      renew: 'lastUsedAt',
    }),
  );
}

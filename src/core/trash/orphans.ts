import path from 'node:path';
import { homeTrash } from '../../system/environment';
import { namesIn } from '../../system/files';
import { isThisHost } from '../../system/hosts';
import { mountPointOf } from '../../system/volumes';
import type { Context } from '../context';
import { sharedFilesAmong } from '../parts/traits';
import { partsIn, readManifest, type Manifest } from './manifest';
import { ownTrashFolders, returnedFolder, type TrashPlace } from './site';
import type { Journal, Tombstone } from './tombstones';

const ABANDONED_MS = 24 * 60 * 60_000;
const PAYLOAD_NAME = /-\d{8}T\d{9}Z$/;

/** The trashes that may be listed. macOS forbids that for its own. */
function listableSites(context: Context): TrashPlace[] {
  const sites: TrashPlace[] = ownTrashFolders(context).map((folder) => ({ folder }));
  const { env, config } = context;
  if (config.trash === 'system' && env.platform !== 'darwin' && env.platform !== 'win32') {
    sites.push({ folder: path.join(homeTrash(env), 'files'), system: 'freedesktop' });
  }
  return sites;
}

/** Its lock is not ours, so rolling the deletion back could race with it. */
function isAnotherRegistrysWork(
  { home, env }: Context,
  { registry, host, deletedAt }: Manifest,
): boolean {
  return (
    (registry !== home || !isThisHost(env, host)) &&
    env.now().getTime() - Date.parse(deletedAt) < ABANDONED_MS
  );
}

/** Tombstones made from the `trash.json` of each payload whose own is lost or damaged. */
export async function rebuildTombstones(context: Context, journal: Journal): Promise<Tombstone[]> {
  const knownNames = new Set(journal.tombstones.map(({ payload }) => path.basename(payload)));
  const knownIds = new Set(
    [...journal.tombstones, ...journal.cleanups].map(({ deletionId }) => deletionId),
  );
  const rebuilt: Tombstone[] = [];
  for (const { folder, system } of listableSites(context)) {
    for (const name of await namesIn(folder).catch((): string[] => [])) {
      if (!PAYLOAD_NAME.test(name) || knownNames.has(name)) continue;
      const payload = path.join(folder, name);
      const manifest = await readManifest(payload).catch(() => undefined);
      if (
        !manifest ||
        knownIds.has(manifest.deletionId) ||
        journal.newer.includes(manifest.deletionId)
      )
        continue;
      if (!manifest.complete && isAnotherRegistrysWork(context, manifest)) continue;
      knownIds.add(manifest.deletionId);
      rebuilt.push({
        ...manifest,
        state: manifest.complete ? 'tombstoned' : 'deleting',
        payload,
        volume: await mountPointOf(folder),
        system: system && { kind: system, returnsTo: path.join(returnedFolder(context), name) },
        blobs: manifest.isRemainder ? [] : sharedFilesAmong(partsIn(manifest)),
      });
    }
  }
  return rebuilt;
}

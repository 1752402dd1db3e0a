import type { Agent } from '../../model/agent';
import { exists } from '../../system/files';
import { valueOf } from '../../system/look';
import { Boundary } from '../../system/paths';
import { gapIn, readCatalog } from '../catalog/catalog';
import { footprintsOf } from '../catalog/footprints';
import { boundaryOf, type Context } from '../context';
import { RegistryError } from '../outcomes';

/** Refuses a place in a store. The temp folder is none, though some agents keep files directly in it. */
export async function assertFreeForExport(context: Context, file: string): Promise<void> {
  const refusal = (why: string): RegistryError =>
    new RegistryError('registry/bad-request', `${file} ${why}. Choose another place.`);
  for (const agent of context.agents) {
    const { folders, boundary } = agent.stores;
    const ownRoots = [...folders, ...boundary.filter((root) => root !== context.env.tmpdir)];
    if (await new Boundary(ownRoots).holdsEntry(file))
      throw refusal(`is in the store of ${agent.name}`);
    const isInTemp = await boundaryOf(context, agent.id).holdsEntry(file);
    if (isInTemp && (await exists(file)) && (await mayUse(context, agent, file)))
      throw refusal(`may belong to a session of ${agent.name}`);
  }
}

/** Whether one of an agent's sessions, live or in the trash, has the file, or that cannot be told. */
async function mayUse(context: Context, { id }: Agent, file: string): Promise<boolean> {
  const catalog = await readCatalog(context, [id]);
  const footprints = [...(await footprintsOf(catalog, catalog.live)).values()];
  if (gapIn(catalog, id, 'link') || footprints.some(({ is }) => is === 'unknown')) return true;
  const live = footprints.flatMap((each) => valueOf(each).parts.map(({ path }) => path));
  const trashed = catalog.trashed.flatMap(({ tombstone }) => tombstone.blobs);
  return new Boundary([...live, ...trashed]).holdsEntry(file);
}

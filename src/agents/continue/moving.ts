import path from 'node:path';
import { Immovable, type Carrying, type Landing, type Relinker } from '../../model/moving';
import type { SessionIn, Store } from '../kit/description';
import { headMember } from '../kit/document-head';
import { ownFile } from '../kit/footprints';
import { uriWithPath } from '../kit/uris';
import { fileOf, isSessionId, listOf, recordsOf, storeOf } from './places';

const field = 'workspaceDirectory';

/** `cn` records a path, and the extensions a URI. */
const spelledLike = (former: string, folder: string): string =>
  /^[\w+.-]+:\/\//.test(former) ? uriWithPath(former, folder) : folder;

export const relinker = (): Relinker<SessionIn> => ({
  async session({ location }, { entries }, folder) {
    const member = await headMember(location, field);
    if (!member) throw new Immovable('Its start is damaged. Export it instead.');
    const change = { field, from: member.text, to: spelledLike(member.text, folder) };
    const inList = entries.map((part) => ({ does: 'set-path' as const, part, ...change }));
    return { steps: [...inList, ...member.replacing(change.to)] };
  },
});

const placeIn = (store: string, file: string): string =>
  path.relative(store, file).replaceAll(path.sep, '/');

export const carrying = ({ folder }: Store): Carrying => ({
  placeOf: (file, location) => placeIn(storeOf(location), file),
  landings: () => (carried, project) => landing(folder, carried.sessionId, project),
});

function landing(store: string, id: string, project: string | null): Landing {
  const parts = isSessionId(id) ? [ownFile(fileOf(store, id)), ...recordsOf(store, id)] : [];
  return {
    partAt: (place) => parts.find((part) => placeIn(store, part.path) === place),
    async adapt({ locate }) {
      const file = locate(fileOf(store, id));
      // `cn --resume` saves it under the id that stands in it.
      if (!file || (await headMember(file, 'sessionId'))?.text !== id)
        throw new Error("it holds no transcript, or another session's");
      const member = await headMember(file, field);
      const to = spelledLike(member?.text ?? '', project ?? '');
      const steps = project && member ? member.replacing(to) : [];
      return {
        steps: [{ does: 'make-file', path: listOf(store), text: '[]' }, ...steps],
        record: (each) => (project && field in each ? { ...each, [field]: to } : each),
      };
    },
  };
}
